"""What a careful statistician does around the textbook fit."""
