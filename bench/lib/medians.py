"""medians.py COUNT COMMAND...: runs a command that prints a Markdown table, and prints the table
with the median of each figure. One process has one layout of memory, and one piece of luck."""
import statistics
import subprocess
import sys


def main() -> None:
    tables = [subprocess.check_output(sys.argv[2:], text=True).splitlines()
              for _ in range(int(sys.argv[1]))]
    print(*tables[0][:2], sep="\n")
    for lines in list(zip(*tables))[2:]:
        names, *columns = zip(*(line.strip("| ").split(" | ") for line in lines))
        figures = (f"{statistics.median(map(float, column)):.2f}" for column in columns)
        print("|", " | ".join([names[0], *figures]), "|")


if __name__ == "__main__":
    main()
