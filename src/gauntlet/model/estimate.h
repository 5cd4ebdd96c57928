// A figure and its interval.
#pragma once

struct estimate {
    double value, low, high;
};
