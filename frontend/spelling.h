/* Suggestions for misspelt words. */
#ifndef FRONTEND_SPELLING_H
#define FRONTEND_SPELLING_H

/* "did you mean "shape"?" for the nearest of `known`, which ends with NULL, or `otherwise` if none
 * is near. The result is never freed. */
const char *spelling_hint(const char *word, const char *const *known, const char *otherwise);

#endif
