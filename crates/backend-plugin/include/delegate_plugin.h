/* The interface between delegate and a worker in a shared library.
 *
 * A plugin exports one function, delegate_plugin(). Requests and replies are UTF-8 JSON, in the
 * forms that docs/writing-a-worker.md gives. Ignore members that you do not know: a new member does
 * not raise the version.
 *
 * No memory changes hands. The host owns each request and copies each reply. No exception, panic or
 * longjmp may leave a function of the plugin. Standard input and output belong to the host, which
 * may be speaking MCP over them. The library is never unloaded.
 */
#ifndef DELEGATE_PLUGIN_H
#define DELEGATE_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DELEGATE_ABI_VERSION 1

#ifdef _WIN32
#define DELEGATE_EXPORT __declspec(dllexport)
#else
#define DELEGATE_EXPORT __attribute__((visibility("default")))
#endif

/* One request and the way to answer it. Any thread may use it, until the function that got it returns. */
typedef struct DelegateCall {
    /* JSON that ends in a NUL byte. */
    const char *request;
    /* The first argument of the two functions below. */
    void *host;
    /* Appends to the reply, which must come to {"ok": ...} or {"error": {"code": ..., "message": ...}}. */
    void (*write)(void *host, const char *bytes, size_t length);
    /* Waits until the call is cancelled or the time has passed, and says whether it is cancelled.
     * Nobody reads the reply to a cancelled call: stop the work and return. A timeout cancels too. */
    bool (*cancelled)(void *host, uint32_t wait_ms);
} DelegateCall;

typedef struct DelegatePlugin {
    /* DELEGATE_ABI_VERSION. It is the first member in every version. */
    uint32_t abi_version;
    /* Makes a worker, replies with its profile and returns it. On failure, replies with an error and
     * returns NULL. A process may hold several workers of one library. */
    void *(*open)(const DelegateCall *call);
    /* Replies {"ok": null} if the worker is ready. It runs before every task, perhaps beside other
     * calls. May be NULL. */
    void (*check)(void *worker, const DelegateCall *call);
    /* Replies with a draft. It has a thread to itself and may block. No more run at once than the
     * profile's "concurrency" allows, cancelled ones included. */
    void (*work)(void *worker, const DelegateCall *call);
    /* Frees a worker, once, after its last call has returned. May be NULL. */
    void (*close)(void *worker);
} DelegatePlugin;

/* Returns a table that stays valid and unchanged. */
DELEGATE_EXPORT const DelegatePlugin *delegate_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
