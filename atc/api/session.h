/* The session behind include/atc.h. */
#ifndef ATC_API_SESSION_H
#define ATC_API_SESSION_H

#include "atc/compile.h"

struct AtcSession {
    Flags *flags;
    Watcher watcher;
    GError *error;
    char *summary;
    AtcGraphSummary *figures;

    /* The graph that atc_run() compiled last. */
    Om2Model *model;
    Om2Context *context;
    gsize revision; /* of that graph. Whatever would change its code sets this to 0 */
};

/* Starts a call by forgetting the last failure. Fails if the session is NULL, or unless
 * `has_arguments`. */
bool session_enter(AtcSession *session, const char *function, bool has_arguments);
#define SESSION_ENTER(session, has_arguments) session_enter(session, __func__, has_arguments)

/* These go around a compilation. The second takes the text, and says whether all went well. */
void session_start_compiling(AtcSession *session);
bool session_finish_compiling(AtcSession *session, char *summary);

#endif
