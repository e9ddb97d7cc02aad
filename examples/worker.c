// A whole game that speaks the worker protocol (docs/reference/protocol.md): Right runs, and Space
// jumps a pit.
//
//     cc examples/worker.c -o hopper && tickscope conform ./hopper

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 160, HEIGHT = 48, GROUND = 36, PIT_START = 40, PIT_END = 52 };

static int coyote_steps, jump_speed;
static struct { int x, y, fall_speed, steps_in_air; } player = {8, GROUND, 0, 0};
static int is_running, lives = 3;

// `words` is like "COYOTE_STEPS=4 JUMP_SPEED=5", and has only the values that were changed.
static int setting(const char *words, const char *name, int usual) {
    const char *found = words ? strstr(words, name) : NULL;
    return found ? atoi(found + strlen(name)) : usual;
}

static void configure(const char *words) {
    coyote_steps = setting(words, "COYOTE_STEPS=", 0);
    jump_speed = setting(words, "JUMP_SPEED=", 7);
}

static int is_pit(int x) { return x % 80 >= PIT_START && x % 80 < PIT_END; }

// Returns the step's event as JSON, or nothing.
static const char *step(char *words) {
    const char *event = "";
    for (char *word = strtok(words, " \n"); word; word = strtok(NULL, " \n")) {
        if (!strcmp(word + 1, "Right")) is_running = word[0] == '+';
        if (!strcmp(word, "+Space") && player.steps_in_air <= coyote_steps) {
            player.fall_speed = -jump_speed;
            player.steps_in_air = 1000;
            event = "\"Jumped\"";
        }
    }
    int was_above = player.y <= GROUND;
    player.x += is_running;
    player.y += player.fall_speed++;
    player.steps_in_air++;
    if (was_above && player.y >= GROUND && !is_pit(player.x)) {
        player.y = GROUND;
        player.fall_speed = player.steps_in_air = 0;
    } else if (player.y > HEIGHT * 2) {
        printf("fell at x = %d\n", player.x);
        player.x = 8, player.y = GROUND, player.fall_speed = 0, lives--;
        event = "\"Fell\"";
    }
    return event;
}

static void write_picture(const char *path, int width, int height) {
    FILE *file = fopen(path, "wb");
    for (int row = 0; file && row < height; row++) {
        for (int column = 0; column < width; column++) {
            int x = column * WIDTH / width, y = row * HEIGHT / height;
            int is_player = abs(x - player.x % WIDTH) < 3 && y < player.y && y >= player.y - 8;
            int is_ground = y >= GROUND && !is_pit(x);
            fwrite(is_player ? "\xf0\x80\x30" : is_ground ? "\x40\x90\x50" : "\x20\x28\x40", 3, 1, file);
        }
    }
    if (file) fclose(file);
}

int main(void) {
    configure(getenv("TICKSCOPE_CONFIG"));
    printf("@tickscope {\"name\":\"hopper\",\"rate\":30,\"inputs\":[\"Right\",\"Space\"],"
           "\"config\":{\"COYOTE_STEPS\":0,\"JUMP_SPEED\":7},"
           "\"abilities\":[\"set\",\"config\",\"picture\"]}\n");
    char line[4096], path[4096];
    int number;
    while (fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "step", 4)) {
            const char *event = step(line + 4);
            if (lives < 0) {
                printf("@tickscope {\"error\":\"OutOfLives at worker.c:%d: lives is %d\"}\n", __LINE__, lives);
            } else {
                printf("@tickscope {\"events\":[%s]}\n", event);
            }
        } else if (!strncmp(line, "state", 5)) {
            printf("@tickscope {\"state\":{\"lives\":%d,\"player\":{\"x\":%d,\"y\":%d,\"fall_speed\":%d,"
                   "\"steps_in_air\":%d}}}\n",
                   lives, player.x, player.y, player.fall_speed, player.steps_in_air);
        } else if (!strncmp(line, "config", 6)) {
            configure(line);
            printf("@tickscope {}\n");
        } else if (sscanf(line, "picture %d %4095[^\n]", &number, path) == 2) {
            int width = number < WIDTH ? number : WIDTH, height = (HEIGHT * width + WIDTH - 1) / WIDTH;
            write_picture(path, width, height);
            printf("@tickscope {\"size\":[%d,%d],\"screen\":[%d,%d]}\n", width, height, WIDTH, HEIGHT);
        } else if (sscanf(line, "set [[\"lives\"],%d", &lives) == 1 ||
                   sscanf(line, "set [[\"player\",\"x\"],%d", &player.x) == 1) {
            printf("@tickscope {}\n");
        } else {
            printf("@tickscope {\"refused\":\"only lives and player.x can be set\"}\n");
        }
    }
    return 0;
}
