set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The Arrow module lies beside the program.
set(CMAKE_BUILD_RPATH $ORIGIN)

# Designated initializers leave out members on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# A newer compiler brings new warnings, which must not stop a user's build.
if(LOCKSTEP_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside std::string and std::optional for correct code.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
else()
  # Clang reports this inside std::stable_sort of GCC 12's library.
  add_compile_options(-Wno-deprecated-declarations)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths let several checkouts share one cache. The rest lets it take precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
    CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
  add_compile_options($<IF:$<CXX_COMPILER_ID:GNU>,-fpch-preprocess,-Xclang$<SEMICOLON>-fno-pch-timestamp>)
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
