# ferry.jar: `ferry cc` and `ferry translate`, built for MIPS and translated by themselves. build.sh sets the variables in capitals.
cmake_minimum_required(VERSION 3.25)
project(portable LANGUAGES C)

add_compile_options(-O2)
include_directories(SYSTEM ${ELF}/usr/include ${DW}/usr/include ${ZLIB}/usr/include)
set(archives usr/lib/mipsel-linux-gnu)

# Debian has no static libzip.
foreach(part ENABLE_COMMONCRYPTO ENABLE_GNUTLS ENABLE_MBEDTLS ENABLE_OPENSSL ENABLE_BZIP2 ENABLE_LZMA ENABLE_ZSTD
        BUILD_TOOLS BUILD_REGRESS BUILD_EXAMPLES BUILD_DOC BUILD_SHARED_LIBS LIBZIP_DO_INSTALL)
    set(${part} OFF CACHE BOOL "")
endforeach()
set(ZLIB_INCLUDE_DIR ${ZLIB}/usr/include CACHE PATH "")
set(ZLIB_LIBRARY ${ZLIB}/${archives}/libz.a CACHE FILEPATH "")
add_subdirectory(${LIBZIP} libzip)

set(src ${PROJECT_SOURCE_DIR}/../../src)
set(patterns base bytecode classfile elf ir jar mips toolchain translate)
list(TRANSFORM patterns REPLACE ".+" "${src}/\\0/*.c")
file(GLOB_RECURSE modules CONFIGURE_DEPENDS ${patterns})
set(commands cc library main progress translate translation)
list(TRANSFORM commands REPLACE ".+" "${src}/cli/\\0.c")
add_executable(ferry ${commands} ${modules})
target_include_directories(ferry PRIVATE ${src})
target_compile_options(ferry PRIVATE -std=c11 -Wall -Wextra -Werror -ffile-prefix-map=${src}=src)
target_compile_definitions(ferry PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64 FERRY_PORTABLE FERRY_VERSION="${VERSION}")
target_link_libraries(ferry PRIVATE zip ${DW}/${archives}/libdw.a ${ELF}/${archives}/libelf.a ${ZLIB_LIBRARY} m)

set(jar ${NATIVE}/lib/ferry/ferry.jar)
set(notices ${ELF}/usr/share/doc/libelf-dev/copyright /usr/share/common-licenses/LGPL-3 /usr/share/common-licenses/GPL-3
            ${ZLIB}/usr/share/doc/zlib1g-dev/copyright ${LIBZIP}/LICENSE)
list(TRANSFORM notices PREPEND --notice=)
add_custom_command(
    OUTPUT ${jar}
    COMMAND ${NATIVE}/bin/ferry translate $<TARGET_FILE:ferry> --class ferry.tool.Ferry --runtime all ${notices} -o ${jar}
    DEPENDS ferry ${NATIVE}/bin/ferry ${NATIVE}/lib/ferry/ferry-runtime.jar
    VERBATIM)
add_custom_target(jar ALL DEPENDS ${jar})
