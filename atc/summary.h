/* What a compilation made: as figures, and as the few lines with which atc ends. */
#ifndef ATC_SUMMARY_H
#define ATC_SUMMARY_H

#include "atc.h"
#include "emit/source.h"

/* One block, to free with g_free(). It outlives the program. */
AtcGraphSummary *summarize(const Program *program, const Sources *sources, double seconds);
char *summary_text(const char *path, const AtcGraphSummary *summary, const Program *program);

#endif
