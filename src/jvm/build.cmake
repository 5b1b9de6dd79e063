# The JVM. Its heap needs the low addresses that ASan takes for itself.
if(NOT FERRY_SANITIZE)
    find_program(JAVAC javac REQUIRED)
    file(REAL_PATH ${JAVAC} javac_file)
    cmake_path(GET javac_file PARENT_PATH jdk_bin)
    pkg_check_modules(FFI REQUIRED IMPORTED_TARGET libffi)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/jvm/*.c)
    add_library(jvm SHARED ${sources})
    set_target_properties(ferry_base ferry_classfile ferry_ir ferry_native
        PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    set_target_properties(jvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY lib/ferry C_VISIBILITY_PRESET hidden)
    target_compile_definitions(jvm PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
    # Java's integers wrap, its floats round after each operation, and the heap is read as many types.
    target_compile_options(jvm PRIVATE -fwrapv -ffp-contract=off -fno-math-errno -fno-strict-aliasing)
    set_source_files_properties(src/jvm/library/strings.c PROPERTIES COMPILE_OPTIONS -O3) # for vector loops
    target_include_directories(jvm SYSTEM PRIVATE ${jdk_bin}/../include ${jdk_bin}/../include/linux)
    target_link_libraries(jvm PRIVATE ferry_native ferry_ir ferry_classfile ferry_base PkgConfig::FFI Threads::Threads m)
    target_link_options(jvm PRIVATE LINKER:--no-undefined,--version-script=${PROJECT_SOURCE_DIR}/src/jvm/exports.map)
    install(TARGETS jvm DESTINATION lib/ferry)
endif()
