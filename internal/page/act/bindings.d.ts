/** Tells Go that a press has reached its element. Go binds it in the isolated world. */
declare function reportLanding(unused: string): void;
/** Tells Go which field keeps a form from being sent, and why. */
declare function reportRejection(text: string): void;
