# Most of a file's compile time goes to the standard library, so each folder is compiled as one.
option(BARRON_UNITY "Compile each folder as one file: faster from scratch, slower after an edit" ON)

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BARRON_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    # A file of Highway kernels includes itself once for each instruction set, and stays apart.
    file(STRINGS ${source} kernels REGEX "hwy/foreach_target.h")
    if(NOT kernels)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
