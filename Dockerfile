FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/taskyard \
    && /opt/taskyard/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.13-slim
COPY --from=build /opt/taskyard /opt/taskyard
RUN useradd --create-home --uid 10001 taskyard
USER 10001
WORKDIR /home/taskyard
ENV PATH=/opt/taskyard/bin:$PATH
# The worker, the bridge and the sink. To be reached, they need TASKYARD_HTTP_HOST=0.0.0.0 and TASKYARD_TOKENS.
EXPOSE 6066 6067 6068
ENTRYPOINT ["taskyard"]
CMD ["worker"]
