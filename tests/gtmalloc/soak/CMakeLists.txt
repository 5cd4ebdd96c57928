foreach(class CPython Redis PostgreSQL Git Node Java Chromium StressNg OwnBuild)
    string(TOLOWER ${class} name)
    gtmalloc_python_test(gtmalloc_under_${name} real_suites.py ${class} SOAK)
endforeach()
