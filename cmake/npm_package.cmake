# CPack's External generator runs this on the installed tree, to make the npm tarball. The package's command is the
# program itself. No wrapper stands between it and the user, so it gets their signals and they get its exit status.

set(tree ${CPACK_TEMPORARY_DIRECTORY})
set(package ${CPACK_TOPLEVEL_DIRECTORY}/package)
file(REMOVE_RECURSE ${package})
file(COPY ${tree}/bin ${tree}/share/doc/jitscope/ ${CPACK_NPM_MANIFEST} DESTINATION ${package} PATTERN examples EXCLUDE)
file(COPY ${tree}/lib/jitscope DESTINATION ${package}/lib)
# npm does not unpack symbolic links.
file(COPY_FILE ${tree}/lib/libjitscope.so.1 ${package}/lib/libjitscope.so.1)

set(CPACK_EXTERNAL_BUILT_PACKAGES ${CPACK_TOPLEVEL_DIRECTORY}/jitscope-${CPACK_PACKAGE_VERSION}.tgz)
execute_process(COMMAND ${CMAKE_COMMAND} -E tar czf ${CPACK_EXTERNAL_BUILT_PACKAGES} package
  WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
