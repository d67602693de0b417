# compile_by_folder(TARGET)
#
# With CMAKE_UNITY_BUILD on, compiles the sources of each folder as one unit: most of a small file's
# time goes on library templates that its neighbours need too. Private names must therefore be
# unique within a folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# precompile_library_headers(TARGET)
#
# The first target compiles the headers that nearly every unit reads, and the others reuse them. A
# build of each file apart does without, and so finds a missing include.
function(precompile_library_headers target)
  if(NOT CMAKE_UNITY_BUILD)
    return()
  elseif(target STREQUAL lockstep_base)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <chrono> <deque> <filesystem> <fmt/format.h> <functional> <map> <memory> <mutex>
      <optional> <set> <span> <stop_token> <thread> <unordered_map> <unordered_set> <vector>)
  else()
    target_precompile_headers(${target} REUSE_FROM lockstep_base)
  endif()
endfunction()

# add_layer(NAME [USES layer...] [LIBRARIES library...])
#
# Builds every source under src/NAME as one library. src/ itself is on no include path: a layer is
# reachable only through a folder that holds a link to it, and only by targets that name it in
# USES. An include from a higher layer therefore does not compile.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  set(folder ${PROJECT_SOURCE_DIR}/src/${name})
  set(include_root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${folder} ${include_root}/${name} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND lockstep_)

  add_library(lockstep_${name} STATIC ${sources})
  target_include_directories(lockstep_${name} PUBLIC ${include_root})
  target_link_libraries(lockstep_${name} PUBLIC ${arg_USES} PRIVATE ${arg_LIBRARIES})
  compile_by_folder(lockstep_${name})
  precompile_library_headers(lockstep_${name})
endfunction()

# embed_text(LAYER FILE)
#
# Makes src/LAYER/FILE a string literal that the layer's sources include as "FILE.inc".
function(embed_text layer file)
  set(source ${PROJECT_SOURCE_DIR}/src/${layer}/${file})
  set(folder ${PROJECT_BINARY_DIR}/embedded/${layer})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT ${folder}/${file}.inc CONTENT [[R"embedded(@text@)embedded"]] @ONLY)
  target_include_directories(lockstep_${layer} PRIVATE ${folder})
endfunction()

# embed_folder(LAYER FOLDER)
#
# Makes the pages, styles, scripts and pictures under FOLDER a list of {"/path", "text"} pairs that
# the layer's sources include as "FOLDER.inc".
function(embed_folder layer name)
  set(root ${PROJECT_SOURCE_DIR}/${name})
  set(folder ${PROJECT_BINARY_DIR}/embedded/${layer})
  file(GLOB_RECURSE files RELATIVE ${root} CONFIGURE_DEPENDS
    ${root}/*.html ${root}/*.css ${root}/*.js ${root}/*.svg)
  foreach(file IN LISTS files)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${file})
    file(READ ${root}/${file} text)
    string(APPEND pairs "{\"/${file}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/${name}.inc CONTENT @pairs@ @ONLY)
  target_include_directories(lockstep_${layer} PRIVATE ${folder})
endfunction()
