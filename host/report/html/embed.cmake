# Assembles the report page in the build directory, where report/html.cpp includes it.
find_file(BENCH_CHART_JS NAMES chart.min.js chart.umd.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3 or 4, as one script (Debian: libjs-chart.js)")

function(bench_embed_report_page)
  set(directory ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(page ${CMAKE_CURRENT_BINARY_DIR}/report.html)
  set(sources format.js data.js address.js search.js widgets.js tables.js plots.js charts.js latency.js timeline.js loads.js
              flame_graph.js causes.js overview.js comparison.js rankings.js results.js chart_sections.js main.js)
  list(TRANSFORM sources PREPEND ${directory}/)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${BENCH_CHART_JS} ${directory}/style.css ${sources})

  file(READ ${BENCH_CHART_JS} chart_library)
  string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" chart_library "${chart_library}")
  file(READ ${directory}/style.css style)
  foreach(source IN LISTS sources)
    file(READ ${source} script)
    string(APPEND scripts "${script}")
  endforeach()
  configure_file(${directory}/page.html ${page} @ONLY)
  set_source_files_properties(${directory}/../html.cpp PROPERTIES
    OBJECT_DEPENDS ${page} COMPILE_DEFINITIONS BENCH_REPORT_PAGE="${page}")
endfunction()
