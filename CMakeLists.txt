# Sources and tests are found by glob: a new file or folder needs no change here.
cmake_minimum_required(VERSION 3.25)
project(ferry VERSION 0.1.0 LANGUAGES C)

option(FERRY_SANITIZE "Build with ASan and UBSan" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-g -Wall -Wextra -Werror)
include_directories(src)
if(FERRY_SANITIZE)
    add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
else()
    add_compile_options(-O2)
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libzip libelf libdw)
pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)

# One static library per folder of src/. The floor check, not the linker, keeps them in order.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*)
list(REMOVE_ITEM folders tls cli jvm)
foreach(folder IN LISTS folders)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.c)
    if(sources)
        add_library(ferry_${folder} STATIC ${sources})
        target_link_libraries(ferry_${folder} PRIVATE PkgConfig::LIBRARIES)
        list(APPEND modules ferry_${folder})
    endif()
endforeach()
list(REMOVE_ITEM modules ferry_dis ferry_limbo)
list(JOIN modules "," modules)
add_library(modules INTERFACE)
target_link_libraries(modules INTERFACE "$<LINK_GROUP:RESCAN,${modules}>" PkgConfig::LIBRARIES Threads::Threads m)

file(GLOB sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(ferry ${sources} src/jvm/jdk.c)
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
target_link_libraries(ferry PRIVATE modules)
set_target_properties(ferry PROPERTIES RUNTIME_OUTPUT_DIRECTORY libexec)
install(TARGETS ferry DESTINATION libexec)

add_executable(front src/cli/front/front.c)
target_link_options(front PRIVATE $<$<NOT:$<BOOL:${FERRY_SANITIZE}>>:-static>)
set_target_properties(front PROPERTIES OUTPUT_NAME ferry RUNTIME_OUTPUT_DIRECTORY bin)
add_dependencies(front ferry)
install(TARGETS front DESTINATION bin)

include(limbo/build.cmake)
include(src/jvm/build.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS java/runtime/src/main/java/*.java)
if(sources)
    set(runtime_jar ${PROJECT_BINARY_DIR}/lib/ferry/ferry-runtime.jar)
    add_custom_command(
        OUTPUT ${runtime_jar}
        COMMAND ${PROJECT_SOURCE_DIR}/tools/build-runtime.sh ${runtime_jar} ${sources}
        DEPENDS tools/build-runtime.sh ${sources}
        VERBATIM)
    # For --emit java.
    set(sources_jar ${PROJECT_BINARY_DIR}/lib/ferry/ferry-runtime-sources.jar)
    add_custom_command(
        OUTPUT ${sources_jar}
        COMMAND ${CMAKE_COMMAND} -E tar cf ${sources_jar} --format=zip --mtime=2000-01-01 -- ${sources}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/java/runtime/src/main/java
        DEPENDS ${sources}
        VERBATIM)
    add_custom_target(runtime ALL DEPENDS ${runtime_jar} ${sources_jar})
    install(FILES ${runtime_jar} ${sources_jar} DESTINATION lib/ferry)
endif()

# The Makefile makes these, from Debian's packages and with Maven. Pascal is there only after `make languages`.
foreach(folder pascal musl licenses maven)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/ferry/${folder} DESTINATION lib/ferry USE_SOURCE_PERMISSIONS OPTIONAL)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/lib/ferry/ferry.jar DESTINATION lib/ferry OPTIONAL)

# tests/FOLDER/NAME_test.c is a cmocka program; NAME_tool.c is a program that the Python tests drive.
# Both become build/tests/FOLDER/NAME_test or NAME_tool.
if(CMOCKA_FOUND)
    enable_testing()
    add_custom_target(test-programs)
    file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} tests/*/*_test.c tests/*/*_tool.c)
    foreach(source IN LISTS tests)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET source STEM name)
        string(MAKE_C_IDENTIFIER ${folder}/${name} target)
        add_executable(${target} EXCLUDE_FROM_ALL ${source})
        target_link_libraries(${target} PRIVATE modules PkgConfig::CMOCKA)
        target_include_directories(${target} PRIVATE tests)
        set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder})
        add_dependencies(test-programs ${target})
        if(name MATCHES "_test$")
            add_test(NAME ${folder}/${name} COMMAND ${target} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        endif()
    endforeach()
endif()
