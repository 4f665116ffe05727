/* A folder of the view that is being filled. */
#ifndef HARNESS_PROGRAM_VIEW_FOLDER_H
#define HARNESS_PROGRAM_VIEW_FOLDER_H

#include "harness/topology/description.h"

struct folder {
    char *path;
    char **error; /* The first one. After it, nothing more is written. */
};

#define AUTO_FOLDER __attribute__((cleanup(folder_free)))

PRINTF_LIKE(2, 3) struct folder folder_make(const struct folder *parent, const char *name, ...);
void folder_free(struct folder *folder);

PRINTF_LIKE(3, 4)
void folder_write(const struct folder *folder, const char *name, const char *content, ...);
void folder_write_list(const struct folder *folder, const char *name, struct processor_set set);
void folder_write_mask(const struct folder *folder, const char *name, struct processor_set set,
                       unsigned bits);

/* The link has the name that its target ends in. */
PRINTF_LIKE(2, 3) void folder_link(const struct folder *folder, const char *target, ...);

/* The two parts of the view. */
void view_write_nodes(const struct folder *view, const struct shape *shape);
void view_write_processors(const struct folder *view, const struct shape *shape,
                           const struct seats *seats);

#endif
