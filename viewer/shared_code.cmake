# Writes a C++ header of plain arithmetic as a JavaScript module, so that the page and the terminal run the same code.
# The two languages agree on such code except for its types, which this drops. Any other C++ is left as it is, and
# esbuild then reports a syntax error.
function(jitscope_share_with_viewer header module)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} code)
  string(REGEX REPLACE "(^|\n)(#|namespace |}  // namespace)[^\n]*" "" code "${code}")
  string(REGEX REPLACE "\ninline [a-z]+ " "\nexport function " code "${code}")
  string(REGEX REPLACE "for \\(const auto& ([a-z_]+) : " "for (const \\1 of " code "${code}")
  string(REGEX REPLACE "(double|bool) ([a-z_]+ = )" "let \\2" code "${code}")
  string(REGEX REPLACE "([( ])(const auto&|double|bool) " "\\1" code "${code}")
  string(REPLACE "std::max" "Math.max" code "${code}")
  file(GENERATE OUTPUT ${module} CONTENT "${code}")
endfunction()
