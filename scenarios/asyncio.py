"""A program that starts and stops an asyncio event loop."""

import asyncio


async def main() -> None:
    await asyncio.sleep(0)
    print("done")


asyncio.run(main())
