if(NOT GAUNTLET_TOOL)
    return()
endif()

foreach(topic verdicts conclusion gate merging outputs screen curves matrix layouts published)
    gauntlet_python_test(report-${topic} test_${topic}.py LABELS tool)
endforeach()
gauntlet_python_test(report-browser test_browser.py)
