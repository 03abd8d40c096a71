# Most of the time of an unoptimized build goes into parsing these. Other builds do without, so that a missing
# include shows, and so that clang-tidy can use their flags.
function(jitscope_precompile target)
  if(JITSCOPE_SANITIZE)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <filesystem> <functional> <map> <memory> <optional> <set> <span> <string> <unordered_map> <vector> ${ARGN})
  endif()
endfunction()

# Declares the current folder as the library jitscope_<name>.
#
# Its headers are reachable as "<folder>/file.h" only through a link in the build tree, so including a
# header of a layer that is not listed under USES fails to compile.
#
# SOURCES lists its files. With ALL_SOURCES, they are all in and below the folder, except those that match EXCEPT.
function(jitscope_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "ALL_SOURCES" "EXCEPT" "SOURCES;USES;PRIVATE_USES")
  if(layer_ALL_SOURCES)
    file(GLOB_RECURSE layer_SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.S)
    if(layer_EXCEPT)
      list(FILTER layer_SOURCES EXCLUDE REGEX "^(${layer_EXCEPT})")
    endif()
  endif()
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(root ${PROJECT_BINARY_DIR}/layers/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)
  if(layer_SOURCES)
    add_library(jitscope_${name} STATIC ${layer_SOURCES})
    target_include_directories(jitscope_${name} PUBLIC ${root})
    target_link_libraries(jitscope_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE_USES})
  else()
    add_library(jitscope_${name} INTERFACE)
    target_include_directories(jitscope_${name} INTERFACE ${root})
    target_link_libraries(jitscope_${name} INTERFACE ${layer_USES})
  endif()
endfunction()
