# The Limbo compiler and the Dis machine are small programs of their own in lib/ferry, which `ferry` starts. They load
# few libraries, so that they start quickly. Beside them are the interfaces, and the modules written in Limbo.
find_library(MD_LIBRARY NAMES libmd.a md REQUIRED)
target_link_libraries(ferry_disfile PRIVATE ${MD_LIBRARY})
# A module sees one word as several types, the interpreter's handlers end in tail calls, and fibers jump between stacks.
# Fields that are written one by one are read soon after, which stalls if the compiler has joined the accesses.
target_compile_options(ferry_dis PRIVATE -fno-tree-slp-vectorize
    -fno-strict-aliasing -foptimize-sibling-calls -fno-pie -U_FORTIFY_SOURCE)

foreach(program limbo dis keys)
    add_executable(${program} src/cli/dis/${program}.c src/cli/dis/sources.c)
    target_link_libraries(${program} PRIVATE ferry_dis ferry_native ferry_ir ferry_limbo ferry_styx ferry_disfile ferry_base m)
    target_link_options(${program} PRIVATE -no-pie LINKER:--as-needed)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY lib/ferry)
    install(TARGETS ${program} DESTINATION lib/ferry)
endforeach()

find_package(OpenSSL 3 REQUIRED)
target_link_libraries(keys PRIVATE OpenSSL::Crypto)
add_library(tls MODULE src/tls/session.c)
target_link_libraries(tls PRIVATE OpenSSL::SSL)
set_target_properties(tls PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY lib/ferry)
install(TARGETS tls DESTINATION lib/ferry)

set(inferno ${PROJECT_BINARY_DIR}/lib/ferry/inferno)
file(GLOB interfaces CONFIGURE_DEPENDS limbo/module/*.m)
set(copies)
foreach(interface IN LISTS interfaces)
    cmake_path(GET interface FILENAME name)
    add_custom_command(
        OUTPUT ${inferno}/module/${name}
        COMMAND ${CMAKE_COMMAND} -E copy ${interface} ${inferno}/module/${name}
        DEPENDS ${interface})
    list(APPEND copies ${inferno}/module/${name})
endforeach()

# limbo/cmd/NAME.b becomes /dis/NAME.dis, and limbo/lib/NAME.b becomes /dis/lib/NAME.dis.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/limbo limbo/cmd/*.b limbo/lib/*.b)
file(MAKE_DIRECTORY ${inferno}/dis/lib)
file(GLOB parts CONFIGURE_DEPENDS limbo/cmd/*.m)
set(compiled)
foreach(source IN LISTS sources)
    string(REGEX REPLACE "^(cmd/)?(.*)[.]b$" "${inferno}/dis/\\2.dis" output ${source})
    add_custom_command(
        OUTPUT ${output}
        COMMAND limbo -o ${output} ${source}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/limbo
        DEPENDS limbo limbo/${source} ${copies} ${parts})
    list(APPEND compiled ${output})
endforeach()
add_custom_target(limbo-modules ALL DEPENDS ${copies} ${compiled})
install(DIRECTORY ${inferno} DESTINATION lib/ferry)
