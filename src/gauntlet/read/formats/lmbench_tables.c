// The tables of lmbench 2 and 3. Their headers cannot be read as text: names run over two lines,
// and lose their places when spaces are collapsed.
#include "read/formats/lmbench.h"

#include "base/text.h"

#define NAMED(text)                                                                                \
    { .name = (text) }
#define FACT(key, header)                                                                          \
    { .keyword = (header), .fact = (key) }
#define MHZ FACT(FACT_MHZ, "Mhz")

static const struct lmbench_table tables[] = {
    {"Description",
     NULL,
     1,
     {FACT("platform", NULL), MHZ, FACT("tlb-pages", "tlb"), FACT("cache-line", "cache"),
      FACT("memory-parallelism", "mem"), FACT("load", "scal")}},
    {"null",
     "us",
     1,
     {MHZ,
      NAMED("null call"),
      NAMED("null I/O"),
      NAMED("stat"),
      NAMED("open clos"),
      {.name = "slct TCP", .keyword = "lct"},
      NAMED("sig inst"),
      NAMED("sig hndl"),
      NAMED("fork proc"),
      NAMED("exec proc"),
      NAMED("sh proc")}},
    {"intgr",
     "ns",
     1,
     {NAMED("intgr bit"), NAMED("intgr add"), NAMED("intgr mul"), NAMED("intgr div"),
      NAMED("intgr mod")}},
    {"int64",
     "ns",
     1,
     {NAMED("int64 bit"), NAMED("int64 add"), NAMED("int64 mul"), NAMED("int64 div"),
      NAMED("int64 mod")}},
    {"float",
     "ns",
     1,
     {NAMED("float add"), NAMED("float mul"), NAMED("float div"), NAMED("float bogo")}},
    {"double",
     "ns",
     1,
     {NAMED("double add"), NAMED("double mul"), NAMED("double div"), NAMED("double bogo")}},
    {"2p/16K",
     "us",
     1,
     {NAMED("2p/0K ctxsw"), NAMED("2p/16K ctxsw"), NAMED("2p/64K ctxsw"), NAMED("8p/16K ctxsw"),
      NAMED("8p/64K ctxsw"), NAMED("16p/16K ctxsw"), NAMED("16p/64K ctxsw")}},
    {"2p/0K",
     "us",
     1,
     {NAMED("2p/0K ctxsw"), NAMED("Pipe"), NAMED("AF UNIX"), NAMED("UDP"), NAMED("RPC/UDP"),
      NAMED("TCP"), NAMED("RPC/TCP"), NAMED("TCP conn")}},
    {"RPC/",
     "us",
     1,
     {NAMED("remote UDP"), NAMED("remote RPC/UDP"), NAMED("remote TCP"), NAMED("remote RPC/TCP"),
      NAMED("remote TCP conn")}},
    {"Bcopy",
     "MB/s",
     1,
     {NAMED("Pipe"), NAMED("AF UNIX"), NAMED("TCP"), NAMED("File reread"), NAMED("Mmap reread"),
      NAMED("Bcopy (libc)"), NAMED("Bcopy (hand)"), NAMED("Mem read"), NAMED("Mem write")}},
    {"Prot",
     "us",
     1,
     {NAMED("0K File Create"),
      NAMED("0K File Delete"),
      NAMED("10K File Create"),
      NAMED("10K File Delete"),
      NAMED("Mmap Latency"),
      NAMED("Prot Fault"),
      NAMED("Page Fault"),
      {.name = "100fd selct", .keyword = "100fd"}}},
    // Its cells are printed well to the left of their rules.
    {"L1",
     "ns",
     5,
     {MHZ,
      NAMED("L1 $"),
      NAMED("L2 $"),
      NAMED("Main mem"),
      {.name = "Rand mem", .keyword = "Rand"}}},
};

const struct lmbench_table *lmbench_find_table(const char *header) {
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (strstr(header, tables[i].keyword)) return &tables[i];
    return NULL;
}

void lmbench_set_unit(struct place *place, const char *unit) {
    place->unit = unit_named(unit);
    bool is_time = text_equal(place->unit.name, "s");
    place->metric = is_time ? "latency" : "bandwidth";
    place->leaning = is_time ? LEANS_LOWER : LEANS_HIGHER;
}
