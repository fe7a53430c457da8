/* A plugin that misbehaves on request. A macro breaks its table, and words in a request its reply. */
#include <stdlib.h>
#include <string.h>

#include "delegate_plugin.h"

/* Replies with the bytes that follow "hex:" in the request. False if there is no such word. */
static bool reply_as_told(const DelegateCall *call) {
    const char *hex = strstr(call->request, "hex:");
    if (hex == NULL) {
        return false;
    }
    for (hex += 4; *hex != '"'; hex += 2) {
        const char digits[] = {hex[0], hex[1], '\0'};
        const unsigned char byte = (unsigned char)strtoul(digits, NULL, 16);
        call->write(call->host, (const char *)&byte, 1);
    }
    return true;
}

static void *open_worker(const DelegateCall *call) {
    static const char profile[] = "{\"ok\":{\"name\":\"its own name\",\"added_later\":1}}";
    if (!reply_as_told(call)) {
        call->write(call->host, profile, strlen(profile));
    }
    return strstr(call->request, "returns-null") == NULL ? malloc(1) : NULL;
}

static void work(void *worker, const DelegateCall *call) {
    static const char block[4096] = {0};
    (void)worker;
    call->write(call->host, NULL, 0);
    if (reply_as_told(call)) {
        return;
    }
    if (strstr(call->request, "endless") != NULL) {
        while (!call->cancelled(call->host, 0)) {
            call->write(call->host, block, sizeof block);
        }
        return;
    }
    /* Never returns, even when it is cancelled. */
    for (;;) {
        (void)call->cancelled(call->host, 1000);
    }
}

#ifdef NO_ENTRY
#define delegate_plugin misspelt_plugin
DELEGATE_EXPORT const DelegatePlugin *delegate_plugin(void);
#endif

const DelegatePlugin *delegate_plugin(void) {
    static DelegatePlugin plugin = {DELEGATE_ABI_VERSION, open_worker, NULL, work, free};
#if defined(WRONG_VERSION)
    plugin.abi_version = 99;
#elif defined(NO_WORK)
    plugin.work = NULL;
#endif
    return &plugin;
}
