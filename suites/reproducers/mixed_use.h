/* Seeded calls of every routine on several allocators, by one thread or by several. */
enum { HANDS = 3, SLOTS = 1200, FEW_SLOTS = 100, USERS = 8, EDGE = 40, WHOLLY_MARKED = 8192 };
enum { TRACES = 32, SMALL_POOL = 256 << 10, LARGE_POOL = 16 << 20 };

enum source { ORDINARY, HIGH_BW, ONE_THREADS, PINNED_PAGES };
enum fallback { GIVES_NULL, TO_DEFAULT_MEMORY, TO_A_TWIN };

struct shape {
    enum source source;
    size_t alignment, pool;
    enum fallback fallback;
};

/* An allocator, and what its live blocks must keep to. */
static struct user {
    omp_allocator_handle_t handle, twin;
    size_t alignment, limit;
    int never_falls_back;
    _Atomic size_t used; /* It is never more than the allocator has handed out. */
} users[USERS];

struct slot {
    unsigned char *bytes;
    size_t size;
    struct user *user;
    unsigned char mark;
};

/* Blocks that one thread at a time works on. */
static struct hand {
    uint64_t state;
    size_t last_freed;
    uintptr_t traces[TRACES]; /* The ends of the latest large blocks, which were written to. */
    size_t trace_count;
    struct slot slots[SLOTS];
} hands[HANDS];

/* Any thread may find a fault. The first thread reports it. */
static const struct finding {
    const char *rule, *observed;
} * _Atomic found;

#define EXPECT(rule, holds, otherwise)                             \
    do {                                                           \
        static const struct finding finding = { rule, otherwise }; \
        if (!(holds) && !found)                                    \
            found = &finding;                                      \
    } while (0)

static void report(void)
{
    if (found)
        check_rule(found->rule, 0, found->observed);
}

static size_t below(struct hand *hand, size_t limit)
{
    hand->state = hand->state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(hand->state >> 33) % limit;
}

/* Most sizes have the favoured number of bits, so that freed blocks are used again. */
static size_t some_size(struct hand *hand, unsigned favoured)
{
    const size_t other_bits = favoured > 14 ? 18 : below(hand, 32) ? 12 : 15;
    const size_t bits = below(hand, 3) ? favoured : 3 + below(hand, other_bits);
    const size_t step = (size_t)1 << (bits - 3), edge = step * (8 + below(hand, 8));

    if (hand->last_freed > 0 && below(hand, 8) == 0)
        return hand->last_freed;
    if (below(hand, 2))
        return edge + below(hand, step);

    const size_t words = below(hand, 3);
    return edge + 8 * words + below(hand, 3) - 1 - (edge > 16 ? 8 : 0);
}

static int all_equal(const unsigned char *bytes, size_t size, unsigned char value)
{
    return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Of a large block, only the ends and a byte here and there are used. */
static size_t next_place(size_t place)
{
    return place + (place < 32 << 10 ? 4096 : place < 1 << 20 ? 64 << 10 : 512 << 10);
}

/* The places are those of a block that has its slot's size, as far as they are below the end. */
static int holds(const struct slot *slot, size_t end, unsigned char value)
{
    if (slot->size <= WHOLLY_MARKED || end <= EDGE)
        return all_equal(slot->bytes, end, value);
    for (size_t at = EDGE; at < end; at = next_place(at))
        if (slot->bytes[at] != value)
            return 0;
    return all_equal(slot->bytes, EDGE, value) && all_equal(slot->bytes + end - EDGE, EDGE, value);
}

static void mark(const struct slot *slot, size_t end)
{
    if (slot->size <= WHOLLY_MARKED || end <= EDGE) {
        memset(slot->bytes, slot->mark, end);
        return;
    }
    for (size_t at = EDGE; at < end; at = next_place(at))
        slot->bytes[at] = slot->mark;
    memset(slot->bytes, slot->mark, EDGE);
    memset(slot->bytes + end - EDGE, slot->mark, EDGE);
}

/* The marks of large blocks could miss each other, so their addresses are compared. */
static int is_apart(const struct hand *hand, const struct slot *slot)
{
    const uintptr_t start = (uintptr_t)slot->bytes;

    for (const struct slot *other = hand->slots; other < hand->slots + FEW_SLOTS; other++)
        if (other != slot && other->bytes && (uintptr_t)other->bytes < start + slot->size &&
            start < (uintptr_t)other->bytes + other->size)
            return 0;
    return 1;
}

static int is_zeroed(const struct hand *hand, const struct slot *slot)
{
    if (slot->size <= 128 << 10)
        return all_equal(slot->bytes, slot->size, 0);
    for (size_t i = 0; i < TRACES; i++) {
        const size_t offset = hand->traces[i] - (uintptr_t)slot->bytes;

        if (offset < slot->size && slot->bytes[offset] != 0)
            return 0;
    }
    return holds(slot, slot->size, 0);
}

static void occupy(struct hand *hand, struct slot *slot, struct slot block)
{
    block.user->used += block.size;
    *slot = block;
    slot->mark = (unsigned char)(1 + below(hand, 255));
    if (block.size > WHOLLY_MARKED) {
        hand->traces[hand->trace_count++ % TRACES] = (uintptr_t)block.bytes;
        hand->traces[hand->trace_count++ % TRACES] = (uintptr_t)block.bytes + block.size - 1;
    }
    EXPECT(NULL, block.size <= WHOLLY_MARKED || is_apart(hand, slot), "two live blocks overlap");
    EXPECT("alignment.trait", (uintptr_t)block.bytes % block.user->alignment == 0,
           "a block lacks its allocator's alignment");
    EXPECT("pool.limit", block.user->used <= block.user->limit,
           "the live blocks exceed their pool");
}

enum call { ALLOC, ALIGNED_ALLOC, CALLOC, ALIGNED_CALLOC };

/* The alignment is 1 for a routine that takes none. */
static void obtain_by(struct hand *hand, struct slot *slot, size_t size, struct user *user,
                      enum call call, size_t alignment)
{
    size = (size + alignment - 1) / alignment * alignment;

    void *bytes = call == ALIGNED_ALLOC    ? omp_aligned_alloc(alignment, size, user->handle)
                  : call == CALLOC         ? omp_calloc(size, 1, user->handle)
                  : call == ALIGNED_CALLOC ? omp_aligned_calloc(alignment, 1, size, user->handle)
                                           : omp_alloc(size, user->handle);
    if (!bytes)
        return;
    occupy(hand, slot, (struct slot){ bytes, size, user, 0 });
    EXPECT("aligned.argument", (uintptr_t)bytes % alignment == 0,
           "a block lacks the alignment that was asked for");
    EXPECT("calloc.zeroed", call < CALLOC || is_zeroed(hand, slot),
           "a zeroed block holds another byte than 0");
    mark(slot, size);
}

static void obtain(struct hand *hand, struct slot *slot, size_t size, struct user *user)
{
    const size_t choice = HAS_5_1 ? below(hand, size > 256 << 10 ? 12 : 6) : 0;
    const enum call call = choice <= ALIGNED_CALLOC ? (enum call)choice : ALLOC;
    const size_t strictness = below(hand, 8) == 0 || size > 32 << 10 ? 13 : 5;
    const size_t doublings = below(hand, size > 1 << 20 ? 18 : strictness);

    obtain_by(hand, slot, size, user, call,
              call == ALIGNED_ALLOC || call == ALIGNED_CALLOC ? (size_t)16 << doublings : 1);
}

/* A pool that was refunded too much, or charged too little, serves one byte more than it has. */
static void expect_no_spare_room(const struct user *user)
{
    if (found || !user->never_falls_back || user->limit == SIZE_MAX)
        return;

    void *volatile block = omp_alloc(user->limit - user->used + 1, user->handle);
    EXPECT("pool.limit", !block, "the live blocks exceed their pool");
}

static void change(struct hand *hand, struct slot *slot, size_t size, struct user *to)
{
    const size_t kept = size < slot->size ? size : slot->size;

    mark(slot, kept);
    slot->user->used -= slot->size;

    unsigned char *bytes = omp_realloc(slot->bytes, size, to->handle,
                                       below(hand, 4) ? slot->user->handle : omp_null_allocator);
    if (!bytes) {
        slot->user->used += slot->size;
        return;
    }
    slot->bytes = bytes;
    EXPECT("realloc.contents", holds(slot, kept, slot->mark),
           "a resized block has lost its contents");
    occupy(hand, slot, (struct slot){ bytes, size, to, 0 });
    mark(slot, size);
}

static void vacate(struct hand *hand, struct slot *slot)
{
    EXPECT(NULL, holds(slot, slot->size, slot->mark), "a live block has lost its contents");
    if (found)
        return;
    hand->last_freed = slot->size;
    slot->user->used -= slot->size;
    omp_free(slot->bytes, below(hand, 2) ? slot->user->handle : omp_null_allocator);
    slot->bytes = NULL;
}

static void call_once(struct hand *hand, struct slot *slot, unsigned favoured, int drains)
{
    struct user *user = &users[below(hand, USERS)];

    if (!slot->bytes) {
        if (!drains || below(hand, 4) == 0)
            obtain(hand, slot, some_size(hand, favoured), user);
        return;
    }

    const size_t choice = HAS_5_1 ? below(hand, drains ? 12 : 5) : 4;
    if (choice > 2) {
        vacate(hand, slot);
        return;
    }

    const size_t growth = below(hand, 2) ? 16 : slot->size / 8 + 1;
    const size_t size = choice == 0   ? some_size(hand, favoured)
                        : choice == 1 ? slot->size + 1 + below(hand, growth)
                                      : slot->size - below(hand, slot->size / 2 + 1);
    EXPECT(NULL, holds(slot, slot->size, slot->mark), "a live block has lost its contents");
    if (!found)
        change(hand, slot, size, below(hand, choice == 0 ? 2 : 8) ? slot->user : user);
}

/* It fills the heap, and in the last third drains it. */
static inline void play(struct hand *hand, unsigned favoured, size_t calls)
{
    const size_t most = favoured > 17 ? 12 : favoured > 10 ? FEW_SLOTS : SLOTS;
    const size_t reach = most < calls / 3 ? most : calls / 3 + 1;

    hand->last_freed = 0;
    for (size_t call = 0; call < calls && !found; call++)
        call_once(hand, &hand->slots[below(hand, reach)], favoured, call > calls / 3 * 2);
}

/* The sizes that follow each other here are in different classes of most allocators. */
static inline size_t next_class(size_t size)
{
    return size < 128 ? size + 16 : size + size / 5;
}

/* Equal blocks in the first free slots, to fill and overflow a thread's cache. */
static inline void obtain_run(struct hand *hand, size_t size, size_t count, struct user *user)
{
    for (struct slot *slot = hand->slots; slot < hand->slots + count && !found; slot++)
        if (!slot->bytes)
            obtain(hand, slot, size, user);
}

/* Of one user, or of all. */
static void free_blocks(struct hand *hand, const struct user *user)
{
    for (struct slot *slot = hand->slots; slot < hand->slots + SLOTS; slot++)
        if (slot->bytes && (!user || slot->user == user))
            vacate(hand, slot);
}

static omp_allocator_handle_t create(struct shape shape, omp_allocator_handle_t twin)
{
    omp_alloctrait_t traits[6] = { { omp_atk_alignment, shape.alignment } };
    int count = 1;

    if (shape.source == PINNED_PAGES)
        traits[count++] = (omp_alloctrait_t){ omp_atk_pinned, omp_atv_true };
    if (shape.source == ONE_THREADS) {
        traits[count++] = (omp_alloctrait_t){ omp_atk_access, omp_atv_thread };
        traits[count++] = (omp_alloctrait_t){ omp_atk_sync_hint, omp_atv_private };
    }
    if (shape.pool > 0)
        traits[count++] = (omp_alloctrait_t){ omp_atk_pool_size, shape.pool };
    if (twin != omp_null_allocator) {
        traits[count++] = (omp_alloctrait_t){ omp_atk_fallback, omp_atv_allocator_fb };
        traits[count++] = (omp_alloctrait_t){ omp_atk_fb_data, twin };
    } else if (shape.fallback != TO_DEFAULT_MEMORY) {
        traits[count++] = (omp_alloctrait_t){ omp_atk_fallback, omp_atv_null_fb };
    }
    return omp_init_allocator(
        shape.source == HIGH_BW ? omp_high_bw_mem_space : omp_default_mem_space, count, traits);
}

/* Without a shape, or if that is refused, the user gets the predefined allocator. */
static void replace(struct user *user, const struct shape *shape)
{
    for (size_t i = 0; i < HANDS; i++)
        free_blocks(&hands[i], user);
    if (found)
        return;
    if (user->limit > 0 && user->handle != omp_default_mem_alloc)
        omp_destroy_allocator(user->handle);
    if (user->limit > 0 && user->twin != omp_null_allocator)
        omp_destroy_allocator(user->twin);

    user->twin = shape && shape->fallback == TO_A_TWIN ? create(*shape, omp_null_allocator)
                                                       : omp_null_allocator;
    user->handle = shape ? create(*shape, user->twin) : omp_null_allocator;
    user->alignment = 1;
    user->limit = SIZE_MAX;
    user->never_falls_back = shape && shape->fallback == GIVES_NULL;
    if (!shape || user->handle == omp_null_allocator) {
        user->handle = omp_default_mem_alloc;
    } else if (shape->fallback != TO_DEFAULT_MEMORY) {
        user->alignment = shape->alignment;
        if (shape->pool > 0)
            user->limit = shape->pool * (user->twin == omp_null_allocator ? 1 : 2);
    }
}

/* The next allocator may get the handle and the cached blocks of one with other traits. */
static void renew_one(void)
{
    static const struct shape shapes[] = {
        { ORDINARY, 64, 0, GIVES_NULL },
        { ORDINARY, 1, SMALL_POOL, GIVES_NULL },
        { HIGH_BW, 1, 0, GIVES_NULL },
        { ORDINARY, 1024, LARGE_POOL, GIVES_NULL },
        { HIGH_BW, 256, SMALL_POOL, GIVES_NULL },
        { ORDINARY, 16384, SMALL_POOL, GIVES_NULL },
        { ORDINARY, 1, SMALL_POOL / 8, TO_DEFAULT_MEMORY },
        { ORDINARY, 128, SMALL_POOL / 4, TO_A_TWIN },
        { ORDINARY, 32, LARGE_POOL / 4, GIVES_NULL },
        { ORDINARY, 4096, 0, GIVES_NULL },
        { ORDINARY, 1, LARGE_POOL / 8, TO_A_TWIN },
    };
    static size_t renewals;

    for (size_t i = 0; i < USERS; i++)
        expect_no_spare_room(&users[i]);
    replace(&users[1 + renewals % (USERS - 1)],
            &shapes[renewals % (sizeof shapes / sizeof *shapes)]);
    renewals++;
}

static void seed(void)
{
    for (size_t i = 0; i < HANDS; i++)
        hands[i].state = i + 1;
}

static inline void begin(void)
{
    seed();
    replace(&users[0], NULL);
    for (size_t i = 1; i < USERS; i++)
        renew_one();
}

static void end(void)
{
    for (size_t i = 0; i < USERS; i++)
        replace(&users[i], NULL);
    report();
}
