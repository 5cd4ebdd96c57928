/* Where the library's own code and data lie. */
HIDDEN(gtmalloc_text_start = ADDR(.text));
HIDDEN(gtmalloc_text_end = ADDR(.text) + SIZEOF(.text));
HIDDEN(gtmalloc_data_start = ADDR(.data));
HIDDEN(gtmalloc_data_end = ADDR(.bss) + SIZEOF(.bss));
