/* libatc: compiles models to OM2 packages. The `atc` command is a thin client of it.
 *
 * One thread at a time may use a session, except for atc_cancel(). Separate sessions are
 * independent. Nothing here prints or exits.
 */
#ifndef ATC_H
#define ATC_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ATC_API __attribute__((visibility("default")))

typedef struct AtcSession AtcSession;

typedef struct AtcOptionInfo {
    const char *name;     /* as on the command line, without dashes */
    const char *argument; /* what its value looks like */
    const char *help;
} AtcOptionInfo;

/* Describes option `index`, counting from 0. NULL past the last. */
ATC_API const AtcOptionInfo *atc_option_info(int index);
/* All of them, as `atc --help` or the manual lists them. The caller frees the text with free(). */
ATC_API char *atc_describe_options(bool as_markdown);

/* In the order in which they start. Files are made only from ATC_PHASE_CC on. */
typedef enum AtcPhase {
    ATC_PHASE_READ,
    ATC_PHASE_OPTIMISE,
    ATC_PHASE_PLAN,
    ATC_PHASE_CC,
    ATC_PHASE_PACKAGE,
} AtcPhase;

/* Called on the thread that compiles. */
typedef void AtcProgress(AtcPhase phase, void *context);

ATC_API AtcSession *atc_session_new(void);
ATC_API void atc_session_free(AtcSession *session);

/* Copies `value`; NULL restores the default. False if there is no such option. Values are checked
 * by atc_compile(). */
ATC_API bool atc_set_option(AtcSession *session, const char *name, const char *value);
/* The same for a command line, without the program's name. */
ATC_API bool atc_set_arguments(AtcSession *session, int count, const char *const *arguments);
ATC_API void atc_set_progress(AtcSession *session, AtcProgress *progress, void *context);

/* Compiles the option "model" to the package "output", with the C compiler in $CC, or `cc`.
 *
 * After a failure, no new file exists, an older package is intact, and atc_error() gives the
 * place, the cause and a remedy. The session can be used again either way.
 */
ATC_API bool atc_compile(AtcSession *session);

/* Makes the compilation that is running, or else the next one, fail soon. Any thread may call it,
 * but not a signal handler. */
ATC_API void atc_cancel(AtcSession *session);

/* Why the last call failed, and a few lines on the last package made; otherwise "". The session
 * owns both, until its next call. */
ATC_API const char *atc_error(const AtcSession *session);
ATC_API const char *atc_summary(const AtcSession *session);

#ifdef __cplusplus
}
#endif

#endif
