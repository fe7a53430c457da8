/* A plugin that summarizes sources by quoting the first line of each.
 *
 *     cc -shared -fPIC -I crates/backend-plugin/include examples/c-plugin/first_lines.c -o first_lines.so
 *
 *     [workers.first-lines]
 *     type = "plugin"
 *     path = '/full/path/to/first_lines.so'
 *
 * It needs no JSON library, because it only copies strings from the request to the reply and can
 * leave them escaped. A plugin that reads the text should use one.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "delegate_plugin.h"

typedef struct Worker {
    /* The option delay_ms, which stands in for the time that a service would take. */
    uint32_t delay_ms;
} Worker;

/* Finding one's way in the request, which is always valid JSON. */

static const char *skip_separators(const char *json) {
    return json + strspn(json, " \t\r\n,:");
}

/* Steps over one byte of a string, or over a backslash and the byte after it. */
static const char *step(const char *text) {
    return text + (*text == '\\' ? 2 : 1);
}

static const char *end_of_value(const char *json) {
    if (*json == '"') {
        for (json++; *json != '"'; json = step(json)) {
        }
        return json + 1;
    }
    if (*json == '{' || *json == '[') {
        for (json = skip_separators(json + 1); *json != '}' && *json != ']';) {
            json = skip_separators(end_of_value(json));
        }
        return json + 1;
    }
    return json + strcspn(json, ",]}");
}

/* The value of an object's member, or NULL. */
static const char *member(const char *object, const char *name) {
    const size_t length = strlen(name);
    const char *key = skip_separators(object + 1);
    while (*key == '"') {
        const char *value = skip_separators(end_of_value(key));
        if (strncmp(key + 1, name, length) == 0 && key[length + 1] == '"') {
            return value;
        }
        key = skip_separators(end_of_value(value));
    }
    return NULL;
}

/* Writing the reply. The host copies each piece at once. */

static void write_span(const DelegateCall *call, const char *start, const char *end) {
    call->write(call->host, start, (size_t)(end - start));
}

static void write_text(const DelegateCall *call, const char *text) {
    call->write(call->host, text, strlen(text));
}

static bool is_word_byte(char byte) {
    return (unsigned char)byte >= 0x80 || isalnum((unsigned char)byte);
}

/* Writes a citation of the passage's first line that has a word, and says whether it has one. */
static bool cite_first_line(const DelegateCall *call, const char *passage, const char *separator) {
    const char *name = member(passage, "name");
    const char *start = member(passage, "text") + 1;
    while (*start != '"' && !is_word_byte(*start)) {
        start = step(start);
    }
    const char *end = start;
    while (*end != '"' && strncmp(end, "\\n", 2) != 0) {
        end = step(end);
    }
    if (start == end) {
        return false;
    }
    write_text(call, separator);
    write_text(call, "{\"source\":");
    write_span(call, name, end_of_value(name));
    write_text(call, ",\"quote\":\"");
    write_span(call, start, end);
    write_text(call, "\"}");
    return true;
}

/* The plugin's functions. */

static void *open_worker(const DelegateCall *call) {
    Worker *worker = calloc(1, sizeof *worker);
    if (worker == NULL) {
        write_text(call, "{\"error\":{\"code\":\"worker_failed\",\"message\":\"Out of memory.\"}}");
        return NULL;
    }
    const char *delay_ms = member(member(call->request, "options"), "delay_ms");
    if (delay_ms != NULL) {
        worker->delay_ms = (uint32_t)strtoul(delay_ms, NULL, 10);
    }
    write_text(call, "{\"ok\":{\"kinds\":[\"summarize\"],\"spends_budget\":false,\"excerpts_only\":true}}");
    return worker;
}

static void work(void *worker, const DelegateCall *call) {
    if (call->cancelled(call->host, ((const Worker *)worker)->delay_ms)) {
        return;
    }
    bool cited = false;
    write_text(call, "{\"ok\":{\"evidence\":[");
    const char *passage = skip_separators(member(call->request, "passages") + 1);
    for (; *passage != ']'; passage = skip_separators(end_of_value(passage))) {
        cited = cite_first_line(call, passage, cited ? "," : "") || cited;
    }
    write_text(call, cited ? "],\"answer\":\"These are the first lines of the sources.\"}}" : "]}}");
}

const DelegatePlugin *delegate_plugin(void) {
    static const DelegatePlugin plugin = {
        .abi_version = DELEGATE_ABI_VERSION,
        .open = open_worker,
        .work = work,
        .close = free,
    };
    return &plugin;
}
