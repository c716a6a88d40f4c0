package example;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/**
 * Stands for the WMS's database. A booking and its eventId are one write. In a real one they are one transaction, with
 * a unique key on the eventId.
 */
final class Ledger {
    private final Path file;
    private final Set<String> eventIds = new HashSet<>();

    Ledger(Path file) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            Files.readAllLines(file).forEach(line -> eventIds.add(line.split("\t")[0]));
        }
    }

    boolean has(String eventId) {
        return eventIds.contains(eventId);
    }

    void book(String eventId, String booking) throws IOException {
        Files.writeString(file, eventId + "\t" + booking + "\n", CREATE, APPEND, DSYNC);
        eventIds.add(eventId);
        System.out.println(booking);
    }
}
