/* Where things are. Every path returned is the caller's to free. */
#ifndef HARNESS_BASE_PATH_H
#define HARNESS_BASE_PATH_H

#include <stdbool.h>

/* The running executable. */
char *path_of_self(void);

/* A file of our own tree, built or installed: path_in_tree("lib/libompact-ref.so"). */
char *path_in_tree(const char *relative);

/* The executable that a shell would run for this name, or NULL. */
char *path_of_program(const char *name);

bool is_same_file(const char *a, const char *b);

/* Makes a private folder under TMPDIR, or gives up. If it is still there at exit, it is removed. */
char *path_make_scratch(void);

/* Removes a folder and all in it, following no link. */
void path_remove_tree(const char *folder);

#endif
