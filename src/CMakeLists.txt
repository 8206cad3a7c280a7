# One library for each folder, linked to the folders that it uses. docs/architecture.md says which
# it may use, and tools/check_layers.py holds the code to that.
function(add_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM ARGN PREPEND gpuready_)
  add_library(gpuready_${name} STATIC ${sources})
  target_link_libraries(gpuready_${name} PUBLIC project_options ${ARGN})
endfunction()

add_module(base)
add_module(model base)
add_module(os base)
add_module(binary base)
add_module(catalog base model)
add_module(cuda base os)
add_module(store base model os)
add_module(inspect base model os binary catalog cuda store)
add_module(plan base model catalog)
add_module(diagnose base model catalog plan)
add_module(explain base model catalog plan)
add_module(project base model os binary catalog)
add_module(mirrors base model os catalog)
add_module(installers base model os binary store mirrors)
add_module(install base model os binary catalog inspect store installers)
add_module(repair base model os binary inspect store installers mirrors)
add_module(wsl base model os catalog store)
add_module(prove base model os cuda)
add_module(monitor base model os cuda)
add_module(fleet base model os catalog diagnose)
add_module(ui base model os)
add_module(jobs diagnose explain fleet install plan project prove repair wsl)
add_module(cli jobs monitor ui)
# These spend their time waiting for the system, so more optimisation would only slow the build.
foreach(name cli diagnose fleet inspect install installers jobs mirrors model plan project prove repair
        store ui wsl)
  target_compile_options(gpuready_${name} PRIVATE $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:${MSVC}>>>:-Os>)
endforeach()
target_link_libraries(gpuready_base PRIVATE lib::mbedcrypto lib::uchardet lib::utf8proc lib::yaml-cpp)
target_link_libraries(gpuready_binary PRIVATE lib::archive)
find_package(Threads REQUIRED)
target_link_libraries(gpuready_os PUBLIC Threads::Threads)
# Each holds a large library, which its folder's other files should not have to wait for.
set_source_files_properties(base/json.cpp base/toml.cpp base/yaml.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Every byte of a log passes through these, whose loops -O2 does not turn into vector instructions.
set_source_files_properties(base/posix/convert.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_compile_options(gpuready_explain PRIVATE $<$<CONFIG:Release>:-O3>)
# Mbed TLS 2 deprecates the very names that version 3 has kept.
set_source_files_properties(base/sha256.cpp PROPERTIES COMPILE_OPTIONS -Wno-deprecated-declarations)
set_source_files_properties(cli/options.cpp PROPERTIES
  COMPILE_DEFINITIONS GPUREADY_VERSION="${PROJECT_VERSION}")

if(WIN32)
  set(system windows)
  target_link_libraries(gpuready_os PRIVATE crypt32 setupapi version winhttp)
else()
  set(system posix)
  target_link_libraries(gpuready_os PRIVATE ${CMAKE_DL_LIBS})
endif()
file(GLOB system_sources CONFIGURE_DEPENDS os/${system}/*.cpp)
target_sources(gpuready_os PRIVATE ${system_sources})
target_sources(gpuready_base PRIVATE base/${system}/convert.cpp)
# windows.h defines macros that the other files must not meet.
set_source_files_properties(base/windows/convert.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB_RECURSE resources CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/data/*.toml ${PROJECT_SOURCE_DIR}/data/*.txt
  bridge/bridge_*.py cli/shells/*.* fleet/role/*.yml ui/page/*.*
  install/files/*.* jobs/scripts/*.* prove/*.py cuda/*.ptx)
add_custom_command(OUTPUT resources.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=resources.cpp "-DFILES=${resources}"
          -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${resources} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake VERBATIM)
target_sources(gpuready_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/resources.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/resources.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(gpuready cli/main.cpp)
target_link_libraries(gpuready PRIVATE gpuready_cli)
if(WIN32)
  enable_language(RC)
  set(manifest ${CMAKE_CURRENT_SOURCE_DIR}/os/windows/gpuready.manifest)
  configure_file(os/windows/gpuready.rc.in gpuready.rc @ONLY)
  # A target of its own, or the resource compiler would be given the C++ options.
  add_library(gpuready_version OBJECT ${CMAKE_CURRENT_BINARY_DIR}/gpuready.rc)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/gpuready.rc PROPERTIES
    OBJECT_DEPENDS ${manifest})
  target_link_libraries(gpuready PRIVATE gpuready_version)
  target_link_options(gpuready PRIVATE $<$<BOOL:${MSVC}>:/MANIFEST:NO>)
endif()
