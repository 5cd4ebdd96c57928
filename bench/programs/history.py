"""Prints a seeded history of edits to some text files, for `git fast-import`."""
import random
import sys

FILES, LINES, COMMITS, FILES_IN_A_COMMIT = 120, 300, 900, 4


def main() -> None:
    draw = random.Random(1)
    words = [f"{draw.getrandbits(24):x}" for _ in range(3000)]

    def line() -> str:
        return " ".join(draw.choices(words, k=draw.randint(2, 10))) + "\n"

    files = [[line() for _ in range(draw.randint(20, 2 * LINES))] for _ in range(FILES)]
    for commit in range(COMMITS):
        sys.stdout.write(f"commit refs/heads/main\ncommitter bench <> {commit} +0000\ndata 0\n")
        for index in draw.sample(range(FILES), FILES_IN_A_COMMIT):
            for _ in range(5):
                files[index][draw.randrange(len(files[index]))] = line()
            text = "".join(files[index])
            sys.stdout.write(f"M 644 inline {index % 10}/{index}.txt\ndata {len(text)}\n{text}\n")


if __name__ == "__main__":
    main()
