/* The few lines with which a compilation ends. */
#ifndef ATC_SUMMARY_H
#define ATC_SUMMARY_H

#include "emit/source.h"

char *summarize(const char *path, const Program *program, const Sources *sources, double seconds);

#endif
