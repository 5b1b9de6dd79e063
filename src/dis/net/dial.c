// Sys->dial, announce and listen. They use only the files of /net, which may be another machine's.
#include "dis/sys/calls.h"
#include "dis/text.h"

#include <stdlib.h>

enum { LINE_SIZE = 1024 };

typedef struct {
    File *data, *control;
    const char *directory;
} Connection;

__attribute__((format(printf, 1, 2))) static char *text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *result = scratch(size);
    va_start(arguments, format);
    vsnprintf(result, size, format, arguments);
    va_end(arguments);
    return result;
}

static bool tell(File *file, const char *message) {
    return file_write(file, (const uint8_t *)message, strlen(message), 0) >= 0;
}

// Null at the end, too.
static char *read_line(File *file) {
    char *line = scratch(LINE_SIZE);
    int32_t count = file_read(file, (uint8_t *)line, LINE_SIZE - 1, -1);
    line[count > 0 ? count : 0] = 0;
    return count > 0 ? line : NULL;
}

// Opens a clone or listen file, which names a conversation in the protocol's directory.
static bool converse(const char *path, const char *protocol, Connection *connection) {
    File *control = path_open(path, OPEN_BOTH);
    const char *number = control ? read_line(control) : NULL;
    if (!number) {
        file_drop(control);
        return false;
    }
    *connection = (Connection){NULL, control, text("%s/%ld", protocol, strtol(number, NULL, 10))};
    return true;
}

static bool try_address(const char *protocol, const char *command, bool has_data, Connection *connection) {
    if (!converse(text("%s/clone", protocol), protocol, connection)) {
        return false;
    }
    if (tell(connection->control, command) &&
        (!has_data || (connection->data = path_open(text("%s/data", connection->directory), OPEN_BOTH)))) {
        return true;
    }
    file_drop(connection->control);
    *connection = (Connection){0};
    return false;
}

// The address is [/NETWORK/]PROTOCOL!REST. Each translation that cs gives is tried; with no cs, the rest is used as it
// is.
static void try_all(const char *address, const char *verb, const char *local, Connection *connection) {
    char *rest = text(strchr(address, '!') ? "%s" : "net!%s", address), *start = strsep(&rest, "!");
    const char *protocol = basename(start),
               *network = protocol == start ? "/net/" : text("%.*s", (int)(protocol - start), start);
    const char *ending = *local ? text(" %s", local) : "";
    bool has_data = strcmp(verb, "connect") == 0;
    File *cs = path_open(text("%scs", network), OPEN_BOTH);
    if (!cs) {
        try_address(text("%s%s", network, protocol), text("%s %s%s", verb, rest, ending), has_data, connection);
        return;
    }
    bool goes_on = tell(cs, text("%s!%s", protocol, rest));
    if (goes_on) {
        thread_fail("can't translate address"); // unless an attempt gives a better cause
    }
    for (char *line; goes_on && (line = read_line(cs));) {
        char *clone = strsep(&line, " ");
        clone[basename(clone) - clone - (basename(clone) != clone)] = 0;
        goes_on = line && !try_address(text("%s%s", network, basename(clone)), text("%s %s%s", verb, line, ending),
                                       has_data, connection);
    }
    file_drop(cs);
}

// (int, Sys->Connection)
static void return_connection(Call *call, Connection connection) {
    Ref *fields = at(call->result + 4);
    descriptor_give(&fields[0], connection.data);
    descriptor_give(&fields[1], connection.control);
    give(&fields[2], connection.control ? string_from_c(connection.directory) : 0);
    return_status(call, fields[1]);
}

void sys_dial(Call *call) {
    Connection connection = {0};
    const char *address = next_string(call);
    try_all(address, "connect", next_string(call), &connection);
    return_connection(call, connection);
}

void sys_announce(Call *call) {
    Connection connection = {0};
    try_all(next_string(call), "announce", "", &connection);
    return_connection(call, connection);
}

void sys_listen(Call *call) {
    Connection connection = {0};
    next_ref(call);
    next_ref(call);
    const char *directory = next_string(call);
    int length = (int)(basename(directory) - directory);
    converse(text("%s/listen", directory), text("%.*s", length - (length > 0), directory), &connection);
    return_connection(call, connection);
}
