/* For `ld -r`: all code in one section, between two symbols that tell the profile which frames are
 * the allocator's own. */
SECTIONS {
    .text : {
        gtmalloc_text_start = .;
        *(.text .text.*)
        gtmalloc_text_end = .;
    }
}
