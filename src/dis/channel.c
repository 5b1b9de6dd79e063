#include "dis/channel.h"

#include "dis/exception.h"
#include "dis/scheduler.h"

#include <stdlib.h>

enum { ALT_LIMIT = 1 << 22 };

struct Channel {
    Ring senders, receivers;
    Ref buffer; // the first element
    uint32_t capacity, front, count;
    uint16_t type;
    ChannelWatcher *watcher;
};

static void ring_init(Ring *ring) { ring->next = ring->previous = ring; }

static bool is_empty(const Ring *ring) { return ring->next == ring; }

static void ring_add(Ring *ring, Waiter *waiter) {
    waiter->ring = (Ring){ring, ring->previous};
    ring->previous->next = &waiter->ring;
    ring->previous = &waiter->ring;
}

static void ring_remove(Ring *place) {
    place->previous->next = place->next;
    place->next->previous = place->previous;
}

void channel_new(Ref *slot, uint16_t type, int32_t capacity) {
    if (capacity < 0) {
        raise_error(NEGATIVE_SIZE);
    }
    Ref *held = thread_hold(proxy_new(KIND_CHANNEL));
    Ref buffer = capacity ? array_new(type, capacity) : 0;
    Channel *channel = host_new(sizeof *channel);
    *channel = (Channel){.buffer = buffer + sizeof(Array), .capacity = capacity, .type = type};
    ring_init(&channel->senders);
    ring_init(&channel->receivers);
    ((Proxy *)at(*held))->content = buffer;
    proxy_attach(*held, channel);
    assign(slot, *held);
    give(held, 0);
}

// A waiter need not hold a reference. Those left here are in rings with no head, and wait for their other channels.
void channel_destroy(Channel *channel) {
    ring_remove(&channel->senders);
    ring_remove(&channel->receivers);
    if (channel->watcher) {
        channel->watcher->on_gone(channel->watcher);
    }
    free(channel);
}

bool channel_watch(Ref channel, ChannelWatcher *watcher) {
    Channel *found = proxy_value(channel, KIND_CHANNEL);
    return found && !found->watcher && (found->watcher = watcher);
}

INLINE Channel *channel_of(Ref ref) {
    Channel *channel = proxy_value(ref, KIND_CHANNEL);
    if (UNLIKELY(!channel)) {
        raise_error(ref ? TYPE_CHECK : NIL_DEREFERENCE);
    }
    return channel;
}

void channel_stop_waiting(Thread *thread) {
    for (uint32_t i = 0; i < thread->waiter_count; i++) {
        ring_remove(&thread->waiters[i].ring);
    }
    if (thread->waiters != &thread->waiter) {
        free(thread->waiters);
    }
    thread->waiters = NULL;
    thread->waiter_count = 0;
}

// A receive from an array of channels gives the position, and in the next word the value, whatever its alignment.
static Ref receiving_place(Ref value, int32_t position) {
    if (position < 0) {
        return value;
    }
    *word_at(value) = position;
    return value + 4;
}

// Wakes the first waiter, and returns the address of its value.
INLINE Ref wake(Ring *ring) {
    Waiter *waiter = (Waiter *)ring->next;
    Thread *thread = waiter->thread;
    Ref value = waiter->value;
    if (thread->state == THREAD_ALTING) {
        *word_at(thread->choice) = waiter->choice;
        value = receiving_place(value, waiter->position);
        channel_stop_waiting(thread);
    } else {
        ring_remove(&waiter->ring);
        thread->waiter_count = 0;
    }
    make_ready(thread);
    return value;
}

INLINE void transfer(Ref to, Ref from, uint16_t type) {
    if (type == SHAPE_WORD) {
        *word_at(to) = *word_at(from);
    } else {
        value_copy(at(to), at(from), &shapes[type]);
    }
}

static Ref buffer_place(const Channel *channel, uint32_t index) {
    index += channel->front;
    return channel->buffer +
           (index < channel->capacity ? index : index - channel->capacity) * shapes[channel->type].size;
}

static bool can_send(const Channel *channel) {
    return !is_empty(&channel->receivers) || channel->count < channel->capacity;
}

static bool can_receive(const Channel *channel) { return !is_empty(&channel->senders) || channel->count; }

// Storing a value may free the channel, so that comes last.
INLINE void send_now(Channel *channel, Ref value) {
    transfer(is_empty(&channel->receivers) ? buffer_place(channel, channel->count++) : wake(&channel->receivers), value,
             channel->type);
}

static void receive_buffered(Channel *channel, Ref value) {
    uint16_t type = channel->type;
    Ref place = buffer_place(channel, 0), root = channel->buffer - sizeof(Array);
    Ref next = is_empty(&channel->senders) ? 0 : wake(&channel->senders);
    channel->front = channel->front + 1 < channel->capacity ? channel->front + 1 : 0;
    channel->count -= !next;
    retain(root);
    transfer(value, place, type);
    if (next) {
        transfer(place, next, type);
    } else {
        clear_fields(at(place), &shapes[type]);
    }
    release(root);
}

INLINE void receive_now(Channel *channel, Ref value) {
    if (channel->count) {
        receive_buffered(channel, value);
    } else {
        transfer(value, wake(&channel->senders), channel->type);
    }
}

INLINE void wait_on(Ring *ring, Ref value, ThreadState state) {
    running->waiter.thread = running;
    running->waiter.value = value;
    running->waiters = &running->waiter;
    running->waiter_count = 1;
    running->state = state;
    ring_add(ring, &running->waiter);
}

bool channel_send(Ref channel, Ref value) {
    Channel *found = channel_of(channel);
    if (can_send(found)) {
        send_now(found, value);
        return true;
    }
    wait_on(&found->senders, value, THREAD_SENDING);
    return false;
}

bool channel_receive(Ref channel, Ref value) {
    Channel *found = channel_of(channel);
    if (can_receive(found)) {
        receive_now(found, value);
        return true;
    }
    wait_on(&found->receivers, value, THREAD_RECEIVING);
    return false;
}

typedef struct {
    Channel *channel;
    Ref value;
    int32_t choice, position;
    bool sends;
} Offer;

static struct {
    Offer *items;
    uint32_t count, capacity;
} offers;

static void add_offer(Offer offer) {
    if (offers.count == offers.capacity) {
        if (offers.count >= ALT_LIMIT) {
            raise_error(OUT_OF_MEMORY);
        }
        offers.capacity = 2 * offers.capacity + 16;
        offers.items = host_resize(offers.items, offers.capacity * sizeof(Offer));
    }
    offers.items[offers.count++] = offer;
}

// Returns the number of entries in the table.
static uint32_t gather_offers(Ref table) {
    uint32_t send_count = *word_at(table), count = send_count + *word_at(table + 4);
    offers.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        Ref ref = *word_at(table + 8 + 8 * i), value = *word_at(table + 12 + 8 * i);
        if (i < send_count || header_of(ref)->kind != KIND_ARRAY) {
            add_offer((Offer){channel_of(ref), value, (int32_t)i, -1, i < send_count});
            continue;
        }
        Elements channels = array_elements(ref, sizeof(Ref));
        for (uint32_t position = 0; position < channels.length; position++) {
            Ref element = ((Ref *)channels.data)[position];
            if (element) {
                add_offer((Offer){channel_of(element), value, (int32_t)i, (int32_t)position, false});
            }
        }
    }
    for (uint32_t i = 0; i < offers.count && offers.items[i].sends; i++) {
        for (uint32_t j = send_count; j < offers.count; j++) {
            if (offers.items[i].channel == offers.items[j].channel) {
                raise_error("alt send/recv on same chan");
            }
        }
    }
    return count;
}

// Each that is ready has the same chance.
static const Offer *choose_offer(void) {
    static uint64_t seed = 1;
    const Offer *chosen = NULL;
    for (uint32_t i = 0, ready = 0; i < offers.count; i++) {
        const Offer *offer = &offers.items[i];
        if (offer->sends ? can_send(offer->channel) : can_receive(offer->channel)) {
            seed = seed * 6364136223846793005U + 1442695040888963407U;
            chosen = (seed >> 32) * ++ready >> 32 == 0 ? offer : chosen;
        }
    }
    return chosen;
}

static void wait_on_offers(Ref choice) {
    running->waiters = host_resize(NULL, offers.count * sizeof(Waiter));
    running->waiter_count = offers.count;
    running->choice = choice;
    running->state = THREAD_ALTING;
    for (uint32_t i = 0; i < offers.count; i++) {
        const Offer *offer = &offers.items[i];
        running->waiters[i] =
            (Waiter){.thread = running, .value = offer->value, .choice = offer->choice, .position = offer->position};
        ring_add(offer->sends ? &offer->channel->senders : &offer->channel->receivers, &running->waiters[i]);
    }
}

void channel_alt(Ref table, Ref choice, bool waits) {
    uint32_t count = gather_offers(table);
    const Offer *offer = choose_offer();
    *word_at(choice) = offer ? (uint32_t)offer->choice : count;
    if (offer && offer->sends) {
        send_now(offer->channel, offer->value);
    } else if (offer) {
        receive_now(offer->channel, receiving_place(offer->value, offer->position));
    } else if (waits) {
        wait_on_offers(choice);
    }
}
