// Renders every glyph of the input font at text sizes: with its own hints, with the auto-hinter, and in monochrome.
#include "harness.h"

#include <freetype/freetype.h>

static uint32_t render_all(uint32_t sum, FT_Face face, unsigned pixels, FT_Int32 flags) {
    bench_require(FT_Set_Pixel_Sizes(face, 0, pixels) == 0, "size");
    for (FT_UInt glyph = 0; glyph < (FT_UInt)face->num_glyphs; glyph++) {
        bench_require(FT_Load_Glyph(face, glyph, FT_LOAD_RENDER | flags) == 0, "render");
        const FT_Bitmap *bitmap = &face->glyph->bitmap;
        sum = bench_checksum(sum + (uint32_t)face->glyph->advance.x, bitmap->buffer,
                             bitmap->rows * (size_t)bitmap->pitch);
    }
    return sum;
}

uint32_t bench_job(const unsigned char *input, size_t size) {
    FT_Library library = NULL;
    FT_Face face = NULL;
    bench_require(FT_Init_FreeType(&library) == 0, "start");
    bench_require(FT_New_Memory_Face(library, input, (FT_Long)size, 0, &face) == 0, "open the font");
    uint32_t sum = 0;
    for (unsigned pixels = 12; pixels <= 24; pixels += 12) {
        sum = render_all(sum, face, pixels, FT_LOAD_DEFAULT);
        sum = render_all(sum, face, pixels, FT_LOAD_FORCE_AUTOHINT);
        sum = render_all(sum, face, pixels, FT_LOAD_TARGET_MONO);
    }
    FT_Done_FreeType(library);
    return sum;
}
