#ifndef HARNESS_BASE_EMBED_H
#define HARNESS_BASE_EMBED_H

/*
 * Defines `name` as a string with the content of a file, whose path is from the root.
 * The compiler lists no such dependency: a module.mk has to.
 */
#define EMBED_TEXT(name, path)                   \
    __asm__(".pushsection .rodata\n" #name ":\n" \
            ".incbin \"" path "\"\n"             \
            ".byte 0\n"                          \
            ".popsection\n");                    \
    extern const char name[] __attribute__((visibility("hidden")))

#endif
