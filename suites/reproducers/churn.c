/* Seeded calls of every routine on several allocators, in phases that fill and drain the heap. */
enum { SLOTS = 1200, ALLOCATORS = 7, POOL = 256 << 10, EDGE = 40, PAGE = 4096, PHASE = 4000 };

static struct user {
    omp_allocator_handle_t handle;
    size_t alignment, pool, used;
} users[ALLOCATORS];

static struct slot {
    unsigned char *bytes;
    size_t size;
    struct user *user;
    unsigned char mark;
} slots[SLOTS];

static size_t below(size_t limit)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(state >> 33) % limit;
}

/* Each phase favours one magnitude, so that freed blocks are used again. */
static size_t some_size(unsigned favoured)
{
    const unsigned bits = below(3) ? favoured : 3 + (unsigned)below(below(16) ? 12 : 18);
    const size_t step = (size_t)1 << (bits - 3), edge = step * (8 + below(8));

    return below(2) ? edge + below(step) : edge + 8 * below(3) + below(3) - 1 - (edge > 16 ? 8 : 0);
}

/* Of a large block, only the ends and one byte of a page here and there are used. */
static size_t next_place(size_t place, size_t size)
{
    if (place + 1 < EDGE || place + 1 + EDGE >= size)
        return place + 1;

    const size_t next = place + (size < PAGE ? 61 : size / 5 + 1);
    return next + EDGE < size ? next : size - EDGE;
}

static int holds(const struct slot *slot, size_t limit, unsigned char value)
{
    for (size_t at = 0; at < limit; at = next_place(at, slot->size))
        if (slot->bytes[at] != value)
            return 0;
    return 1;
}

static void occupy(struct slot *slot, void *bytes, size_t size, struct user *user)
{
    *slot = (struct slot){ bytes, size, user, (unsigned char)(1 + below(255)) };
    user->used += size;
    check_rule("alignment.trait", (uintptr_t)bytes % user->alignment == 0,
               "a block lacks its allocator's alignment");
    check_rule("pool.limit", user->used <= user->pool, "the live blocks exceed their pool");
}

static void mark(const struct slot *slot)
{
    if (slot->size <= PAGE)
        memset(slot->bytes, slot->mark, slot->size);
    for (size_t at = 0; slot->size > PAGE && at < slot->size; at = next_place(at, slot->size))
        slot->bytes[at] = slot->mark;
}

static int is_zero(const unsigned char *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void obtain(struct slot *slot, size_t size, struct user *user)
{
    const size_t routine = HAS_5_1 ? below(size > 64 << 10 ? 24 : 6) : 0;
    const size_t alignment =
        routine == 1 || routine == 3 ? (size_t)16 << below(below(8) ? 5 : 13) : 1;

    size = (size + alignment - 1) / alignment * alignment;

    void *bytes = routine == 1   ? omp_aligned_alloc(alignment, size, user->handle)
                  : routine == 2 ? omp_calloc(size, 1, user->handle)
                  : routine == 3 ? omp_aligned_calloc(alignment, 1, size, user->handle)
                                 : omp_alloc(size, user->handle);
    if (!bytes)
        return;
    occupy(slot, bytes, size, user);
    check_rule("aligned.argument", (uintptr_t)bytes % alignment == 0,
               "a block lacks the alignment that was asked for");
    check_rule("calloc.zeroed", (routine != 2 && routine != 3) || is_zero(bytes, size),
               "a zeroed block holds another byte than 0");
    mark(slot);
}

static void change(struct slot *slot, size_t size, struct user *to)
{
    const struct slot old = *slot;
    unsigned char *bytes = omp_realloc(old.bytes, size, to->handle, old.user->handle);

    if (!bytes)
        return;
    slot->bytes = bytes;
    check_rule("realloc.contents", holds(slot, size < old.size ? size : old.size, old.mark),
               "a resized block has lost its contents");
    old.user->used -= old.size;
    occupy(slot, bytes, size, to);
    mark(slot);
}

static void vacate(struct slot *slot)
{
    omp_free(slot->bytes, below(2) ? slot->user->handle : omp_null_allocator);
    slot->user->used -= slot->size;
    slot->bytes = NULL;
}

static void add_user(struct user *user, int is_high_bw, size_t alignment, size_t pool)
{
    omp_alloctrait_t traits[] = { { omp_atk_fallback, omp_atv_null_fb },
                                  { omp_atk_alignment, alignment },
                                  { omp_atk_pool_size, pool } };

    *user = (struct user){ omp_init_allocator(is_high_bw ? omp_high_bw_mem_space
                                                         : omp_default_mem_space,
                                              pool < SIZE_MAX ? 3 : 2, traits),
                           alignment, pool, 0 };
    if (user->handle == omp_null_allocator)
        *user = users[0];
}

static void call_once(unsigned favoured, size_t reach, int drains)
{
    struct slot *slot = &slots[below(reach)];
    struct user *user = &users[below(ALLOCATORS)];

    if (!slot->bytes) {
        if (!drains || below(4) == 0)
            obtain(slot, some_size(favoured), user);
        return;
    }
    check(holds(slot, slot->size, slot->mark), "a live block has lost its contents");

    const size_t choice = HAS_5_1 ? below(drains ? 12 : 5) : 4;
    if (choice == 0)
        change(slot, some_size(favoured), below(2) ? user : slot->user);
    else if (choice == 1)
        change(slot, slot->size + 1 + below(below(2) ? 16 : slot->size / 8 + 1), slot->user);
    else if (choice == 2)
        change(slot, slot->size - below(slot->size / 2 + 1), below(8) ? slot->user : user);
    else
        vacate(slot);
}

static void steps(void)
{
    static const unsigned magnitudes[] = { 4, 11, 6, 15, 8, 13, 5, 20, 10, 7, 17, 9, 12, 14 };
    const size_t phases = COUNT(14, 140);

    users[0] = (struct user){ omp_default_mem_alloc, 1, SIZE_MAX, 0 };
    add_user(&users[1], 0, 64, SIZE_MAX);
    add_user(&users[2], 0, 1, POOL);
    add_user(&users[3], 1, 1, SIZE_MAX);
    add_user(&users[4], 0, 1024, (size_t)64 * POOL);
    add_user(&users[5], 1, 256, POOL);
    add_user(&users[6], 0, 16384, POOL);
    for (size_t phase = 0; phase < phases; phase++) {
        const unsigned favoured = magnitudes[phase % 14];
        const size_t reach = favoured > 14 ? 12 : favoured > 10 ? 100 : SLOTS;
        const size_t calls = COUNT(favoured > 14 ? PHASE / 16 : PHASE, PHASE);

        for (size_t call = 0; call < calls; call++)
            call_once(favoured, reach, call > calls / 3 * 2);
    }
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        check(!slot->bytes || holds(slot, slot->size, slot->mark),
              "a live block has lost its contents");
        if (slot->bytes)
            vacate(slot);
    }
}
