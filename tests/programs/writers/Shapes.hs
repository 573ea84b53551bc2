-- Continuations, thunks, a foreign call and a jump table, all on the stack that GHC keeps in rbp.
foreign import ccall unsafe "labs" magnitude :: Int -> Int

data Shape = Dot | Line Int | Box Int Int | Ring Int | Star Int | Arc Int | Pair Shape Shape

area :: Shape -> Int
area Dot = 0
area (Line _) = 1
area (Box width height) = magnitude (width * height)
area (Ring radius) = 3 * radius * radius
area (Star points) = sum [1 .. points]
area (Arc angle) = angle `div` 7
area (Pair left right) = area left + area right

main :: IO ()
main = print (area (foldr Pair Dot [Line 3, Box 2 (-5), Ring 2, Star 4, Arc 21]))
