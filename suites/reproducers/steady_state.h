/*
 * Repeats the same round of work in ever longer series. A reserve or a cache stops growing, and a
 * loss doubles along with the work.
 */
enum { ROUNDS_FOR_ROOM = 64, ROUNDS_FOR_STORAGE = 512 };

static long room_of(const struct user *user)
{
    const size_t fits = user->limit == LARGE_POOL ? largest_fit(user->handle, LARGE_POOL) : 0;

    check_rule("pool.limit", fits <= LARGE_POOL, "a pool serves more than its size");
    return (long)fits;
}

static void repeat(void (*round)(void), size_t times)
{
    for (size_t i = 0; i < times; i++) {
        seed();
        round();
        report();
    }
}

static void expect_steady_room(void (*round)(void), const struct user *pool, long when_new)
{
    long room = room_of(pool), loss = 1;

    for (size_t series = 1; when_new > LARGE_POOL / 2 && loss > 0; series *= 2) {
        const long earlier_loss = loss;

        check_rule("pool.reclaim", room > LARGE_POOL / 64, "a pool has lost nearly all its room");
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

static void expect_steady_storage(void (*round)(void))
{
    const long start = mapped_kib();
    long grown = 0, added = 1;

    for (size_t series = 4; series <= COUNT(ROUNDS_FOR_STORAGE, ROUNDS_FOR_STORAGE) && added > 0;
         series *= 2) {
        repeat(round, series);
        added = mapped_kib() - start - grown;
        check_rule("free.returns-storage",
                   series < ROUNDS_FOR_STORAGE / 2 || grown < CACHE_MIB * 1024L ||
                       added < grown / 4 * 3,
                   "the process has grown by more than 96 MiB, and goes on at that rate");
        grown += added;
    }
}

/* A round frees all that it obtains. */
static void expect_steady_state(void (*round)(void))
{
    static const struct shape shapes[] = {
        { 0, 1, LARGE_POOL, GIVES_NULL },
        { 0, 256, LARGE_POOL, GIVES_NULL },
        { 0, 1, SMALL_POOL / 64, TO_DEFAULT_MEMORY },
        { 1, 1, 0, GIVES_NULL },
    };

    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        replace(&users[i], &shapes[i]);

    const long when_new[] = { room_of(&users[0]), room_of(&users[1]) };
    repeat(round, 1);
    for (size_t i = 0; i < 2; i++)
        expect_steady_room(round, &users[i], when_new[i]);
    expect_steady_storage(round);
    end();
}
