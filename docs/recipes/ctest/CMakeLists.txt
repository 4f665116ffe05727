# One ctest test for each topic of the suite. Copy the part below `project` into your own build.
cmake_minimum_required(VERSION 3.16)
project(allocator_conformance NONE)

enable_testing()
find_program(OMPACT ompact)
set(OMPACT_SUBJECT "gcc" CACHE STRING "The runtime: a path, a compiler or $<TARGET_FILE:omp>")
set(OMPACT_BASELINE "${CMAKE_CURRENT_SOURCE_DIR}/baseline.txt" CACHE FILEPATH "Known failures")

execute_process(COMMAND "${OMPACT}" check --list OUTPUT_VARIABLE cases RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "ompact could not list its cases: ${status}")
endif()
string(REGEX REPLACE "/[^\n]*\n" ";" topics "${cases}")
list(REMOVE_DUPLICATES topics)

foreach(topic ${topics})
  add_test(NAME "ompact.${topic}"
           COMMAND "${OMPACT}" check "${OMPACT_SUBJECT}" --filter "${topic}/*"
                   --baseline "${OMPACT_BASELINE}")
  set_tests_properties("ompact.${topic}" PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
