/* Intrusive circular lists. A list is a pointer to its first link, so zeroed memory is empty. */
#pragma once

#include "base/common.h"

struct link {
    struct link *next, *prev;
};

static inline void list_append(struct link **list, struct link *link) {
    struct link *first = *list;
    if (!first) {
        *list = link->next = link->prev = link;
        return;
    }
    struct link *last = first->prev;
    link->next = first;
    link->prev = last;
    last->next = first->prev = link;
}

static inline void list_push(struct link **list, struct link *link) {
    list_append(list, link);
    *list = link;
}

static inline void list_remove(struct link **list, struct link *link) {
    if (link->next == link) {
        *list = NULL;
        return;
    }
    link->prev->next = link->next;
    link->next->prev = link->prev;
    if (*list == link) *list = link->next;
}

/* The link after `link`, or NULL after the last. */
static inline struct link *list_next(const struct link *list, const struct link *link) {
    return link->next == list ? NULL : link->next;
}

#define list_for_each(name, list)                                                                  \
    for (struct link * (name) = (list); (name); (name) = list_next((list), (name)))
