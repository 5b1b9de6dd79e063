// The region: all the memory that a module can name. A reference is a 32-bit offset into it, and nil is 0.
//
// A module can forge references, and so write anywhere in the region. Nothing there is trusted: no host pointer is
// kept in it, every address made from it wraps within it, and every length read from it is checked with bytes_at.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define INLINE static inline __attribute__((always_inline))

typedef uint32_t Ref;

// A 32-bit host can't spare 4 GiB of addresses.
#define REGION_MASK (sizeof(void *) == 8 ? UINT32_MAX : (1U << 29) - 1)

enum { PAGE_BITS = 14, PAGE_BYTES = 1 << PAGE_BITS, TINY_LIMIT = 128, SIZE_CLASS_COUNT = 40 };

// So far below the region is a word that only the host can reach.
enum { HOST_WORD_BELOW = 1 << 17 };

typedef enum {
    KIND_FREE,
    KIND_RECORD,
    KIND_STRING,
    KIND_ARRAY,
    KIND_LIST,
    KIND_CHANNEL,
    KIND_MODULE,
    KIND_FILE,
    KIND_STACK
} Kind;

// Lies just before the address that a reference holds.
typedef struct {
    uint32_t count;
    uint16_t type; // of a record or of the elements; for a string, log2 of a character's size
    uint8_t kind;
    uint8_t colour;
} Header;

// A page holds cells of one size, or starts a run of pages that is one cell.
typedef struct Page {
    Ref free;           // the cells are linked through their first word
    uint32_t used;      // one more while the page is the one being filled
    uint32_t cell_size; // 0 if no cell starts here
    uint8_t size_class;
    bool has_room; // it is being filled, or is listed to be
    struct Page *next, *previous;
} Page;

typedef struct {
    uint8_t *region;
    Page *pages;
    Page *filling[SIZE_CLASS_COUNT];
    uint8_t black; // the colour of what is new or known to be live
    bool is_marking;
    uint32_t page_count; // the pages below this one can be read and written
    size_t used, limit;  // in bytes of whole pages
} Heap;

extern Heap heap;

// Returns false if the host has no room for the region.
bool heap_start(size_t limit);
Ref heap_take_slowly(uint64_t size);
void heap_page_changed(Page *page);
// For a forged reference or length. Ends the machine, since its counts can no longer be trusted.
_Noreturn void heap_corrupt(void);

INLINE void *at(Ref address) { return heap.region + (address & REGION_MASK); }
INLINE Ref address_of(const void *pointer) { return (Ref)((const uint8_t *)pointer - heap.region); }
INLINE uint32_t *word_at(Ref address) { return at(address); }
INLINE Header *header_of(Ref ref) { return (Header *)at(ref) - 1; }
INLINE Page *page_of(Ref ref) { return &heap.pages[(ref & REGION_MASK) >> PAGE_BITS]; }

INLINE uint8_t *bytes_at(Ref address, uint64_t size) {
    if (UNLIKELY(address + size > (uint64_t)heap.page_count << PAGE_BITS)) {
        heap_corrupt();
    }
    return at(address);
}

// Gives an object with a count of 1 and undefined content, or raises an exception. It may collect cycles, so an object
// that holds references must be stored where a thread can reach it before the next is made.
INLINE Ref heap_new(uint64_t size, Kind kind, uint16_t type) {
    uint64_t cell_size = size + sizeof(Header);
    Page *page = heap.filling[cell_size <= TINY_LIMIT ? (cell_size + 7) / 8 : 0];
    Ref ref = page->free;
    if (LIKELY(ref)) {
        page->free = *word_at(ref);
        page->used++;
    } else {
        ref = heap_take_slowly(cell_size);
    }
    *header_of(ref) = (Header){1, type, kind, heap.black};
    return ref;
}

INLINE void heap_free(Ref ref) {
    Page *page = page_of(ref);
    *header_of(ref) = (Header){0};
    *word_at(ref) = page->free;
    page->free = ref;
    if (UNLIKELY(--page->used == 0 || !page->has_room)) {
        heap_page_changed(page);
    }
}
