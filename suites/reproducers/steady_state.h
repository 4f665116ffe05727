/*
 * Repeats the same round of work in ever longer series. A reserve or a cache stops growing, and a
 * loss doubles along with the work.
 */
enum { ROUNDS_FOR_ROOM = 64, ROUNDS_FOR_STORAGE = 512, CLASSES_MAX = 64 };

static long room_of(const struct user *user)
{
    const size_t fits = user->limit < SIZE_MAX ? largest_fit(user->handle, user->limit) : 0;

    check_rule("pool.limit", fits <= user->limit, "a pool serves more than its size");
    return (long)fits;
}

/* The predefined allocator, and one that is created anew for each round. */
static struct user *const lasting = &users[4], *const passing = &users[5];
static void *volatile of_each_class[2][CLASSES_MAX];

/*
 * Any one class, or any layer above the classes, may have a leak of its own. The blocks are not
 * used, so that a leak costs little memory.
 */
static inline void obtain_every_class(void)
{
    size_t count = 0;

    for (size_t size = 16; size < 3 << 20; size = size < 300000 ? next_class(size) : 3 * size) {
        of_each_class[0][count] = omp_alloc(size, lasting->handle);
        of_each_class[1][count++] = omp_alloc(size, passing->handle);
    }
}

static inline void free_every_class(void)
{
    for (size_t i = 0; i < CLASSES_MAX; i++) {
        for (size_t user = 0; user < 2; user++) {
            if (of_each_class[user][i])
                omp_free(of_each_class[user][i], (user == 0 ? lasting : passing)->handle);
            of_each_class[user][i] = NULL;
        }
    }
}

static void repeat(void (*round)(void), size_t times)
{
    for (size_t i = 0; i < times; i++) {
        seed();
        replace(passing, &(struct shape){ ORDINARY, 1, 0, GIVES_NULL });
        round();
        report();
    }
}

static void expect_steady_room(void (*round)(void), const struct user *pool, long when_new)
{
    long room = room_of(pool), loss = 1;

    for (size_t series = 1; (size_t)when_new > pool->limit / 2 && loss > 0; series *= 2) {
        const long earlier_loss = loss;

        check_rule("pool.reclaim", (size_t)room > pool->limit / 64,
                   "a pool has lost nearly all its room");
        if (series > COUNT(ROUNDS_FOR_ROOM, ROUNDS_FOR_ROOM))
            return;
        repeat(round, series);
        loss = room - room_of(pool);
        room -= loss;
        check_rule("pool.reclaim",
                   series < ROUNDS_FOR_ROOM || loss < earlier_loss + earlier_loss / 2,
                   "an emptied pool has less room after each round");
    }
}

/* An emulator, for one, keeps some memory for each thread that has ever run. */
static void assume_steady_without_calls(void (*control)(void), size_t rounds, long added)
{
    const long start = mapped_kib();

    for (size_t i = 0; control && i < rounds; i++)
        control();
    assume(mapped_kib() - start < added / 4, "the process grows without any allocator call");
}

static void expect_steady_storage(void (*round)(void), void (*control)(void))
{
    const long start = mapped_kib(), resident_at_start = resident_kib();
    long grown = 0, added = 1;

    for (size_t series = 4; series <= COUNT(ROUNDS_FOR_STORAGE, ROUNDS_FOR_STORAGE) && added > 0;
         series *= 2) {
        repeat(round, series);
        added = mapped_kib() - start - grown;

        /* A cache that counts blocks gets time to fill, unless it takes real memory. */
        const int may_be_filling =
            series < ROUNDS_FOR_STORAGE / 2 && resident_kib() - resident_at_start < 512L * 1024;
        const int is_steady = may_be_filling || grown < CACHE_MIB * 1024L || added < grown / 4 * 3;
        if (!is_steady)
            assume_steady_without_calls(control, series, added);
        check_rule("free.returns-storage", is_steady,
                   "the process has grown by more than 96 MiB, and goes on at that rate");
        grown += added;
    }
}

/* A round frees all that it obtains. If it starts threads, the control starts as many idle ones. */
static inline void expect_steady_state(void (*round)(void), void (*control)(void))
{
    static const struct shape shapes[] = {
        { ORDINARY, 1, LARGE_POOL, GIVES_NULL },
        { ORDINARY, 256, LARGE_POOL, GIVES_NULL },
        { ORDINARY, 1, SMALL_POOL / 64, TO_DEFAULT_MEMORY },
        { HIGH_BW, 1, 0, GIVES_NULL },
    };

    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        replace(&users[i], &shapes[i]);

    const long when_new[] = { room_of(&users[0]), room_of(&users[1]) };
    repeat(round, 1);
    for (size_t i = 0; i < 2; i++)
        expect_steady_room(round, &users[i], when_new[i]);
    expect_steady_storage(round, control);
    end();
}
