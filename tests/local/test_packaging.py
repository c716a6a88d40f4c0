import subprocess
import tomllib
from pathlib import Path
from zipfile import ZipFile

import yaml
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from schemas.settings import Settings, manual

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.kafka.yml").read_text())["services"]


def test_the_wheel_holds_every_file_of_the_packages(tmp_path):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    files = {
        str(path.relative_to(ROOT))
        for package in ("schemas", "sinks", "streams", "migrations")
        for path in (ROOT / package).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert files == {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name}


def test_every_dependency_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.partition(" ;")[0].split("==") for line in lines)
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        assert pins.get(canonicalize_name(wanted.name), "0") in wanted.specifier, f"{wanted}: run `make constraints`"


def test_the_settings_page_is_current():
    assert (ROOT / "docs/settings.md").read_text() == manual.page(), "run `make settings`"
    assert [name for name, field in Settings.model_fields.items() if not field.description] == []


def test_compose_publishes_ports_on_loopback_and_checks_health():
    for name, service in COMPOSE.items():
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", [])), name
        assert "ports" not in service or service["healthcheck"]["test"], name


def test_compose_makes_up_secrets_once_and_they_are_valid_settings(tmp_path, monkeypatch):
    script = [*COMPOSE["secrets"]["entrypoint"], COMPOSE["secrets"]["command"][0].replace("$$", "$")]
    subprocess.run(script, cwd=tmp_path, check=True)
    password = (tmp_path / "postgres").read_text()
    subprocess.run(script, cwd=tmp_path, check=True)
    for name, value in COMPOSE["worker"]["environment"].items():
        assert name.removeprefix("TASKYARD_").lower() in Settings.model_fields
        monkeypatch.setenv(name, value)
    settings = Settings(_env_file=tmp_path / ".env")
    assert len(password) == 32
    assert settings.database_url.get_secret_value() == f"postgresql://taskyard:{password}@postgres/taskyard"
    assert settings.token == settings.tokens["admin"].secret
