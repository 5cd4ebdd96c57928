"""Plain CSV and TSV, and hyperfine's CSV."""

import unittest

from reading import ReadTest, sample


def table(*values, separator=","):
    rows = [("benchmark", "variant", "value")] + [("a", "x", value) for value in values]
    return "".join(separator.join(row) + "\n" for row in rows)


class Plain(ReadTest):
    def test_units_quotes_and_empty_cells(self):
        result = self.read(sample("table.csv"))
        self.assertEqual(result.values("parse", "old", "time"), [0.0125, 1.25075])
        self.assertIsNone(result.find("write, synced", "new"))

    def test_layouts(self):
        for text in ("a,x,1.5\n", "a\tx\t1.5\n", "Value;Variant;Benchmark\n1,5;x;a\n",
                     "sep=;\nResults;;\n\nbenchmark;variant;value;\na;x;1,5;\n;;;\n",
                     "benchmark variant value\na x 1.5\n",
                     "| benchmark | variant | value |\n|---|---|--:|\n| a | x | 1.5 |\n",
                     "benchmark,variant,value\n,,ms\na,x,1500\nTotal,,1500\n",
                     "benchmark,variant,value,unit\na,x,1500,ms\na,x,n/a,ms\n",
                     "benchmark, variant, time_ms\n\n# first\na, x, 1500\n",
                     table("1.5") + table(), table("1500 ms"), table("0:01.5"), table("15e-1")):
            with self.subTest(text):
                result = self.read(text)
                self.assertEqual((len(result["series"]), result.values("a", "x")), (1, [1.5]))

    def test_long_numbers_after_a_gap_are_not_prose(self):
        for separator in ", ", " ":
            text = table("0.2500000000000000", "1500.000000000000", separator=separator)
            result = self.read(text.replace("\n", "\n\n"))
            self.assertEqual(result.values("a", "x"), [0.25, 1500])

    def test_the_file_tells_its_decimal_mark(self):
        for cells, separator, values in ((["1,234", "2,5"], ";", [1.234, 2.5]),
                                         (["1.234", "2,5"], ";", [1234, 2.5]),
                                         (["1,234", "2.5"], "\t", [1234, 2.5]),
                                         (["1.234,5", "1\u00a0234,5"], ";", [1234.5, 1234.5]),
                                         (['"1,234,567"', "1.234"], ",", [1234567, 1.234]),
                                         (["0,123", "\u22122"], "\t", [0.123, -2])):
            with self.subTest(cells):
                result = self.read(table(*cells, separator=separator))
                self.assertEqual(result.values("a", "x"), values)

    def test_doubtful_cells_are_refused(self):
        self.assertRefused(table("1", '"1,234"'), 3, "thousands")
        self.assertRefused(table("1", "1,5"), 3, "4 fields")
        self.assertRefused(table("1", "1.2.3"), 3, "not a number")
        self.assertRefused(table("1", "#DIV/0!"), 3, "not a number")
        self.assertRefused(table("1", "12x"), 3, "not a number")
        self.assertRefused(table("1", "2 ms"), 3, "one unit")
        self.assertRefused(table("1") + "a,2\n", 3, "2 fields")
        self.assertRefused(table("1") + ",x,2\n", 3, "some rows name")
        self.assertRefused(table("1") + '"a,x,2\n', 3, "quote")

    def test_a_rounded_cell_is_not_exact(self):
        self.assertEqual(self.read(table("12.K", "12000")).steps("a", "x"), [1000, 0])

    def test_metrics_directions_and_hosts(self):
        result = self.read("host,benchmark,variant,metric,unit,better,value\n"
                           "h1,a,x,speed,MB/s,,2\nh2,a,x,points,,higher,3\nh2,a,x,size,KiB,,1\n")
        self.assertEqual([(s["benchmark"], s["unit"], s["higher"], s["samples"][0][0])
                          for s in result["series"]],
                         [("h1/a", "B/s", True, 2e6), ("h2/a", "", True, 3),
                          ("h2/a", "B", False, 1024)])

    def test_a_header_in_other_words_keeps_its_unit_and_direction(self):
        for name, expected in (("TIME (MS)", ("s", False, 0.002)), ("req/s", ("req/s", True, 2)),
                               ("ns", ("s", False, 2e-9)), ("link [Mb/s]", ("Mb/s", True, 2))):
            series = self.read(f"prog,malloc,{name}\na,x,2\n").find("a", "x")
            self.assertEqual((series["unit"], series["higher"], series["samples"][0][0]), expected)

    def test_headings_divide_a_table_with_no_header(self):
        self.assertEqual(self.read("a,x,1\nAfter:\na,x,2\n").variants, ["unmarked/x", "After/x"])

    def test_names_stay_as_they_are(self):
        result = self.read('benchmark,variant,value\n>1k,x,1\n"two\n""lines""",x,2\nsum,x,3\n')
        self.assertEqual(result.benchmarks, [">1k", 'two\n"lines"', "sum"])


class Hyperfine(ReadTest):
    def test_version_1(self):
        result = self.read(sample("hyperfine-1.csv"))
        wall = result.find("command", "sort -t, -k1", "wall")
        self.assertEqual((wall["samples"][0][0], wall["stddev"], wall["summary_only"]),
                         (0.25, 0.01, True))
        self.assertEqual(result["variants"]["gzip -1"]["parameter_n"], "2")

    def test_a_time_needs_a_unit_of_time(self):
        self.assertRefused(sample("hyperfine-2.csv").replace("sort,ms", "sort,mi"), 2, "no unit")

    def test_version_2_has_units(self):
        text = sample("hyperfine-2.csv")
        result = self.read(text)
        self.assertEqual(result.values("command", "gzip", "wall"), [1.5])
        self.assertEqual(result.values("command", "gzip", "peak-rss"), [1.5 * 2**20])
        self.assertEqual(self.read(text.replace(",", ";").replace(".", ",")).shown, result.shown)


if __name__ == "__main__":
    unittest.main()
