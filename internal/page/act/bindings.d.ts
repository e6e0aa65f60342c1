/** Tells Go that a press has reached its element. Go binds it in the isolated world. */
declare function reportLanding(unused: string): void;
