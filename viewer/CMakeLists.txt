# `jitscope view` puts these two files into each page.
set(outputs ${JITSCOPE_AGENT_DIR}/viewer.js ${JITSCOPE_AGENT_DIR}/viewer.css)

file(GLOB esbuild_folder ${PROJECT_SOURCE_DIR}/node_modules/@esbuild/linux-*/bin)
find_program(esbuild esbuild HINTS ${esbuild_folder} NO_CACHE)
if(NOT esbuild)
  jitscope_leave_out("the viewer" viewer.js "esbuild (npm ci)")
  return()
endif()

include(shared_code.cmake)
set(kaplan_meier ${CMAKE_CURRENT_BINARY_DIR}/kaplan_meier.js)
jitscope_share_with_viewer(${PROJECT_SOURCE_DIR}/src/analysis/objects/kaplan_meier.h ${kaplan_meier})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.ts *.css)
add_custom_command(OUTPUT ${outputs}
  COMMAND ${esbuild} viewer=main.ts viewer=style.css --bundle --minify --target=es2022 --log-level=warning
    --alias:kaplan_meier=${kaplan_meier} --outdir=${JITSCOPE_AGENT_DIR}
  DEPENDS ${sources} ${kaplan_meier}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMENT "Bundling the viewer" VERBATIM)
add_custom_target(jitscope_viewer DEPENDS ${outputs})
add_dependencies(jitscope_program jitscope_viewer)
if(JITSCOPE_INSTALL)
  install(FILES ${outputs} DESTINATION lib/jitscope)
endif()
