"""Ledge: run right, jump the gaps and reach the flag. Left, Right and Space."""

import random
from pathlib import Path

import pygame

WIDTH, HEIGHT = 320, 180
FPS = 60
RUN_SPEED = 2
GRAVITY = 0.3
JUMP_SPEED = 5.0
MAX_FALL_SPEED = 6.0
# For how many frames after running off a ledge a jump still counts.
COYOTE_FRAMES = 0

START = (20, 126)
SKY_TOP, SKY_BOTTOM = (38, 34, 84), (240, 142, 108)
GRASS, EARTH, STONE = (112, 200, 104), (86, 58, 66), (106, 74, 78)
GOLD, WHITE, RED, INK = (255, 214, 92), (250, 244, 232), (232, 72, 84), (34, 28, 52)
BEST_FILE = Path.home() / ".ledge" / "best.txt"


class Player:
    def __init__(self) -> None:
        self.rect = pygame.Rect(START, (10, 14))
        self.fall_speed = 0.0
        self.facing = 1
        self.on_ground = True
        self.frames_in_air = 0

    def jump(self) -> None:
        if self.on_ground or (self.frames_in_air <= COYOTE_FRAMES and self.fall_speed >= 0):
            self.fall_speed = -JUMP_SPEED

    def update(self, direction: int) -> None:
        self.facing = direction or self.facing
        self.rect.x = max(0, min(self.rect.x + direction * RUN_SPEED, WIDTH - self.rect.width))
        for ledge in ledges:
            if self.rect.colliderect(ledge):
                self.rect.x = ledge.left - self.rect.width if direction > 0 else ledge.right

        self.fall_speed = min(self.fall_speed + GRAVITY, MAX_FALL_SPEED)
        self.rect.y += round(self.fall_speed)
        self.on_ground = False
        for ledge in ledges:
            if self.fall_speed >= 0 and self.rect.move(0, 1).colliderect(ledge):
                self.rect.bottom = ledge.top
                self.fall_speed = 0.0
                self.on_ground = True
        self.frames_in_air = 0 if self.on_ground else self.frames_in_air + 1

    def draw(self) -> None:
        pygame.draw.rect(screen, WHITE, self.rect, border_radius=3)
        pygame.draw.rect(screen, RED, (self.rect.x, self.rect.y + 7, self.rect.width, 2))
        for eye in (-2, 1):
            pygame.draw.rect(screen, INK, (self.rect.centerx + eye + self.facing, self.rect.y + 3, 1, 2))


class Spark:
    def __init__(self, position: "tuple[int, int]") -> None:
        self.position = pygame.Vector2(position)
        self.velocity = pygame.Vector2(random.uniform(0.4, 1.4), 0).rotate(random.uniform(0, 360))
        self.life = random.randint(12, 24)


def scatter_coins() -> "list[pygame.Rect]":
    return [pygame.Rect(random.randint(ledge.left + 30, ledge.right - 24), ledge.top - 12, 6, 8) for ledge in ledges]


def load_best() -> int:
    try:
        return int(BEST_FILE.read_text())
    except (OSError, ValueError):
        return 0


def save_best() -> None:
    BEST_FILE.parent.mkdir(exist_ok=True)
    BEST_FILE.write_text(str(best))


def paint_scenery() -> pygame.Surface:
    scenery = pygame.Surface((WIDTH, HEIGHT))
    for y in range(0, HEIGHT, 6):
        scenery.fill(pygame.Color(*SKY_TOP).lerp(SKY_BOTTOM, y / HEIGHT), (0, y, WIDTH, 6))
    for _ in range(40):
        scenery.set_at((random.randrange(WIDTH), random.randrange(70)), WHITE)
    pygame.draw.circle(scenery, (255, 208, 150), (212, 92), 22)
    for color, low, high in (((120, 78, 118), 84, 120), ((78, 56, 98), 116, 148)):
        ridge = [(x, random.randint(low, high)) for x in range(0, WIDTH + 32, 32)]
        pygame.draw.polygon(scenery, color, [*ridge, (WIDTH, HEIGHT), (0, HEIGHT)])
    for ledge in ledges:
        pygame.draw.rect(scenery, EARTH, ledge)
        for _ in range(14):
            scenery.fill(STONE, (random.randint(ledge.left, ledge.right - 5), random.randint(ledge.top + 7, HEIGHT), 5, 2))
        pygame.draw.rect(scenery, GRASS, (ledge.topleft, (ledge.width, 4)))
    pygame.draw.line(scenery, WHITE, flag.topleft, (flag.left, flag.bottom - 1))
    pygame.draw.polygon(scenery, RED, [(flag.left + 1, flag.top), (flag.right, flag.top + 4), (flag.left + 1, flag.top + 8)])
    return scenery


def draw() -> None:
    screen.blit(scenery, (0, 0))
    for coin in coins:
        pygame.draw.ellipse(screen, GOLD, coin)
    for spark in sparks:
        screen.fill(GOLD, (spark.position, (2, 2)))
    player.draw()
    screen.blit(font.render(f"Score {score}    Best {best}", True, WHITE), (6, 6))


pygame.init()
screen = pygame.display.set_mode((WIDTH, HEIGHT), pygame.SCALED)
pygame.display.set_caption("Ledge")
font = pygame.font.Font(None, 16)
clock = pygame.time.Clock()

ledges = [pygame.Rect(0, 140, 100, 40), pygame.Rect(144, 140, 68, 40), pygame.Rect(248, 124, 72, 56)]
flag = pygame.Rect(304, 100, 12, 24)
scenery = paint_scenery()
player = Player()
coins = scatter_coins()
sparks: "list[Spark]" = []
score = deaths = 0
best = load_best()

running = True
while running:
    for event in pygame.event.get():
        if event.type == pygame.QUIT:
            running = False
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
            player.jump()
    keys = pygame.key.get_pressed()
    player.update(keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])

    touched = player.rect.collidelist(coins)
    if touched >= 0:
        sparks += [Spark(coins[touched].center) for _ in range(8)]
        del coins[touched]
        score += 1
    for spark in sparks:
        spark.position += spark.velocity
        spark.life -= 1
    sparks = [spark for spark in sparks if spark.life > 0]

    if player.rect.top > HEIGHT:
        print(f"Fell at x = {player.rect.x} with a score of {score}")
        deaths += 1
        player, coins, score = Player(), scatter_coins(), 0
    elif player.rect.colliderect(flag):
        player, coins, score = Player(), scatter_coins(), score + 5
    if score > best:
        best = score
        save_best()

    draw()
    clock.tick(FPS)
    pygame.display.flip()

pygame.quit()
