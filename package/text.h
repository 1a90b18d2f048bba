/* A model's names may be any bytes, but JSON holds only text. */
#ifndef PACKAGE_TEXT_H
#define PACKAGE_TEXT_H

/* A name as a package holds it: UTF-8, in which each byte that was not is spelt \xNN. Unlike a
 * replacement character, that keeps different names apart. */
char *package_text(const char *bytes);

#endif
