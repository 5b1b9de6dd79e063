// Decodes the input, tiles it to a large picture, and encodes and decodes that as a baseline and a progressive JPEG.
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>

enum { CHANNELS = 3, TILES = 8 };

typedef struct {
    unsigned char *pixels;
    size_t row_size;
    size_t height;
} Picture;

static Picture decode(const unsigned char *data, size_t size) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct decoder = {.err = jpeg_std_error(&errors)};
    jpeg_create_decompress(&decoder);
    jpeg_mem_src(&decoder, data, size);
    jpeg_read_header(&decoder, TRUE);
    decoder.out_color_space = JCS_RGB;
    jpeg_start_decompress(&decoder);
    Picture picture = {.row_size = (size_t)decoder.output_width * CHANNELS, .height = decoder.output_height};
    picture.pixels = bench_alloc(picture.row_size * picture.height);
    while (decoder.output_scanline < decoder.output_height) {
        JSAMPROW row = picture.pixels + decoder.output_scanline * picture.row_size;
        jpeg_read_scanlines(&decoder, &row, 1);
    }
    jpeg_finish_decompress(&decoder);
    jpeg_destroy_decompress(&decoder);
    return picture;
}

static unsigned char *encode_tiled(Picture tile, int quality, int progressive, unsigned long *size) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct encoder = {.err = jpeg_std_error(&errors)};
    unsigned char *data = NULL;
    jpeg_create_compress(&encoder);
    jpeg_mem_dest(&encoder, &data, size);
    encoder.image_width = (JDIMENSION)(tile.row_size / CHANNELS * TILES);
    encoder.image_height = (JDIMENSION)(tile.height * TILES);
    encoder.input_components = CHANNELS;
    encoder.in_color_space = JCS_RGB;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, quality, TRUE);
    if (progressive) {
        jpeg_simple_progression(&encoder);
    }
    jpeg_start_compress(&encoder, TRUE);
    JSAMPROW row = bench_alloc(tile.row_size * TILES);
    while (encoder.next_scanline < encoder.image_height) {
        for (size_t i = 0; i < TILES; i++) {
            memcpy(row + i * tile.row_size, tile.pixels + encoder.next_scanline % tile.height * tile.row_size,
                   tile.row_size);
        }
        jpeg_write_scanlines(&encoder, &row, 1);
    }
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
    free(row);
    return data;
}

uint32_t bench_job(const unsigned char *input, size_t size) {
    Picture tile = decode(input, size);
    uint32_t sum = 0;
    for (int progressive = 0; progressive <= 1; progressive++) {
        unsigned long encoded_size = 0;
        unsigned char *encoded = encode_tiled(tile, progressive ? 80 : 92, progressive, &encoded_size);
        Picture picture = decode(encoded, encoded_size);
        sum = bench_checksum(sum, encoded, encoded_size);
        // One row of tiles is enough, and keeps the checksum's own time small.
        sum = bench_checksum(sum, picture.pixels, picture.row_size * tile.height);
        free(encoded);
        free(picture.pixels);
    }
    free(tile.pixels);
    return sum;
}
