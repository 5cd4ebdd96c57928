// Names neither malloc nor new: the C++ runtime allocates for it.
#include <stdexcept>

static char text[8 << 20];

int main() {
    for (unsigned i = 0; i + 1 < sizeof text; i++) text[i] = 'x';
    return std::runtime_error(text).what()[0] != 'x';
}
