/* The program that the process benchmarks execute. It is linked dynamically, so that starting it
 * includes the loader's work and that of a preloaded allocator. */
int main(void) {
    return 0;
}
