# find_package(atc) gives the libraries atc::om2, atc::atc and atc::ascendcl, the commands
# atc::compiler and atc::runner, and atc_add_model().
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(atc_FOUND FALSE)
  set(atc_NOT_FOUND_MESSAGE "atc needs CMake 3.20 or later, which reads depfiles for Make.")
  return()
endif()
if(TARGET atc::om2)
  return()
endif()
cmake_policy(VERSION 3.20...3.25)

function(_atc_import_library name home soname)
  add_library(atc::${name} SHARED IMPORTED)
  set_target_properties(atc::${name} PROPERTIES IMPORTED_LOCATION "${home}/lib/${soname}"
    IMPORTED_SONAME ${soname} INTERFACE_INCLUDE_DIRECTORIES "${home}/include")
endfunction()

# Through links, since /lib may stand for /usr/lib.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" _atc_prefix)
get_filename_component(_atc_prefix "${_atc_prefix}/../../.." ABSOLUTE)
_atc_import_library(om2 "${_atc_prefix}" libom2.so.@SOVERSION@)
_atc_import_library(atc "${_atc_prefix}" libatc.so.@SOVERSION@)
_atc_import_library(ascendcl "${_atc_prefix}/lib/atc/toolkit" libascendcl.so)
target_link_libraries(atc::atc INTERFACE atc::om2)
add_executable(atc::compiler IMPORTED)
add_executable(atc::runner IMPORTED)
set_target_properties(atc::compiler PROPERTIES IMPORTED_LOCATION "${_atc_prefix}/bin/atc")
set_target_properties(atc::runner PROPERTIES IMPORTED_LOCATION "${_atc_prefix}/bin/om2")
unset(_atc_prefix)

# atc_add_model(TARGET MODEL FILE [OUTPUT FILE] [FLAGS FLAG...])
function(atc_add_model target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MODEL;OUTPUT" "FLAGS")
  if(NOT DEFINED arg_MODEL OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Write atc_add_model(${target} MODEL FILE [OUTPUT FILE] [FLAGS FLAG...]).")
  endif()
  if(NOT DEFINED arg_OUTPUT)
    set(arg_OUTPUT "${target}.om2")
  endif()
  # atc would add to any other name, and the build would never find it.
  if(NOT arg_OUTPUT MATCHES "\\.om2?$")
    message(FATAL_ERROR "atc_add_model(${target}): OUTPUT must end in .om2 or .om.")
  endif()
  if(arg_FLAGS MATCHES "(^|;)--?emit[=;]c(;|$)")
    message(FATAL_ERROR "atc_add_model(${target}) writes a package, so FLAGS cannot have --emit=c.")
  endif()
  cmake_path(ABSOLUTE_PATH arg_MODEL NORMALIZE)
  cmake_path(ABSOLUTE_PATH arg_OUTPUT NORMALIZE BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  # Flags such as --input_shape have semicolons, at which CMake would split them.
  string(REPLACE "\\;" "$<SEMICOLON>" flags "${arg_FLAGS}")
  set(environment "")
  if(CMAKE_C_COMPILER)
    set(environment "CC=\"${CMAKE_C_COMPILER}\" ${CMAKE_C_COMPILER_ARG1}")
  endif()
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${target}.d")

  add_custom_command(OUTPUT "${arg_OUTPUT}"
    COMMAND "${CMAKE_COMMAND}" -E env ${environment} $<TARGET_FILE:atc::compiler>
      "--model=${arg_MODEL}" "--output=${arg_OUTPUT}" "--depfile=${depfile}" ${flags}
    DEPENDS "${arg_MODEL}" $<TARGET_FILE:atc::compiler> $<TARGET_FILE:atc::atc>
    DEPFILE "${depfile}"
    COMMENT "Compiling the model ${target}"
    VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${arg_OUTPUT}")
  set_target_properties(${target} PROPERTIES ATC_PACKAGE "${arg_OUTPUT}")
endfunction()
